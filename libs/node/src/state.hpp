/// A node's tables, and the steps that change them, grouped by the file that has each.
#pragma once

#include <deque>
#include <set>

#include "allocator.hpp"
#include "base/pool.hpp"
#include "history.hpp"
#include "node/node.hpp"
#include "queue.hpp"
#include "records.hpp"

namespace rt::node {

/// How often slow matters are looked at: deadlocks, grace periods, idle workers.
inline constexpr Duration sweep_interval = 250ms;

struct State {
  struct WaitingAllocation {
    WorkerId worker;
    ipc::Allocate request;
    Instant deadline;
  };

  explicit State(Config given);

  Config config;
  Instant now;
  Outbox out;
  Instant next_sweep = never;

  Pool<Object> object_pool;
  HashMap<ObjectId, Object*> objects;
  Allocator arena;
  uint64_t inline_bytes = 0;
  std::deque<WaitingAllocation> waiting_allocations;
  /// Worklists, so that a chain of a million objects needs no deep recursion. `sealed` holds its objects.
  std::vector<Object*> sealed;
  std::vector<Object*> unheld;

  Pool<Task> task_pool;
  uint64_t last_sequence = 0;
  std::set<std::tuple<Instant, uint64_t, Task*>> timeouts;
  HashMap<uint64_t, std::unique_ptr<Function>> functions;
  Queue queue;
  Supply supply;
  /// Those that hold their bundles.
  std::vector<Object*> reservations;
  /// How many pinned grants use each of the work cores.
  std::vector<uint32_t> core_load;

  HashMap<WorkerId, std::unique_ptr<Worker>> workers;
  uint32_t last_worker = 0;
  uint64_t last_serial_block = 0;
  /// Task workers, with no grant and with one. The most recently idle is last.
  std::vector<Worker*> idle;
  std::vector<Worker*> busy;
  uint32_t blocked_task_workers = 0;
  std::map<JobId, Job> jobs;

  /// Failures have their own history, so that successes do not push them out.
  History<PastTask> finished_tasks{10'000};
  History<PastTask> failed_tasks{1000};
  History<PastActor> dead_actors{1000};

  /// Kept for their memory.
  Need scratch_need;
  ipc::Run scratch_run;
  std::vector<Task*> scratch_heads;
};

// objects.cpp

Object* find_object(const State& state, ObjectId id);
/// With one hold, which is the creator's. Throws a Failure if the id is in use.
Object& create_object(State& state, Worker& creator, ObjectId id);
/// An id that names nothing gives an object that is lost.
Object& hold(State& state, ObjectId id);
inline Object& hold(Object& object) { return ++object.holds, object; }
void release(State& state, Object& object);
/// Passes one of the caller's holds to the worker.
void give_hold(Worker& worker, Object& object);
/// Takes the value's block from the worker. With no object, the value is thrown away.
void seal_with_value(State& state, Object* object, Worker& from, const ipc::Value& value, ipc::Ids contained);
void seal(State& state, Object& object, FaultKind fault = FaultKind::none, std::string_view message = {});
void on_watch(State& state, Worker& worker, ObjectId id);
void on_allocate(State& state, Worker& worker, const ipc::Allocate& request);
void on_abandon(State& state, Worker& worker, uint64_t offset);
void retry_allocations(State& state);
/// Follows through all that sealing and releasing have set off.
void propagate(State& state);
int64_t store_free_bytes(const State& state);

// requests.cpp

/// Reports a need that can never be met, at once and once.
void attach_demand(State& state, Task& task, std::span<const Bundle> bundles,
                   const ipc::CallOptions* options);
Supply& supply_of(State& state, const Demand& demand);
Grant take_grant(State& state, Demand& demand, const Bundle& bundle);
void return_grant(State& state, Grant& grant);
void set_lent(State& state, Grant& grant, bool is_lent);
void on_reserve(State& state, Worker& worker, const ipc::Reserve& reserve);
void grant_reservation(State& state, Task& task);
/// "`square`", "a group of 4 `Counter` actors", "a reservation".
std::string describe_request(const Task& task);
/// "2 CPUs", "4 bundles of 1 CPU".
std::string describe_need(const Need& need);
std::string impossibility_message(const Task& task);

// tasks.cpp

Function& function_of(State& state, ipc::FunctionKey key);
Task& new_task(State& state, Task::Kind kind, Worker& submitter, Function* function);
void take_arguments(State& state, Task& task, const ipc::Arguments& arguments);
void await_object(Task& task, Object& object);
/// Counts one thing that the task waited for. `object` is that thing, if it is one.
void on_resolved(State& state, Task& task, const Object* object);
void on_submit(State& state, Worker& worker, const ipc::Submit& submit);
void on_done(State& state, Worker& worker, const ipc::Done& done);
void on_started(State& state, Worker& worker, ipc::Ticket ticket);
void on_cancel(State& state, ObjectId id);
void fail_overdue_tasks(State& state);
/// Decides the task's outcome and stops it, wherever it is.
void fail(State& state, Task& task, FaultKind kind, std::string_view message);
/// Puts a task that was taken from its worker back at the front of its line.
void requeue(State& state, Task& task);
/// Uses up one retry, or returns false.
bool spend_retry(Task& task);
/// Frees a task that is in no line.
void discard(State& state, Task& task);

// calls.cpp

/// Puts a new call in its caller's order.
void admit_call(State& state, Task& call);
/// Moves the calls of one caller that no longer wait for anything.
void advance_calls(State& state, Actor& actor, WorkerId caller);
void withdraw_call(State& state, Task& call);
void send_calls(State& state, Actor& actor);
void on_deferred(State& state, Worker& worker, ipc::Ticket ticket);

// actors.cpp

void on_spawn(State& state, Worker& worker, const ipc::Spawn& spawn);
void start_gang(State& state, Task& request);
void on_constructed(State& state, Actor& actor, const ipc::Value& outcome);
/// `death` says how the worker ended.
void on_actor_crash(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death);
enum class Ending : bool { abrupt, graceful };
void end_actor(State& state, Actor& actor, Fault cause, Ending ending);
/// "actor `Counter`", with its name or rank if it has one.
std::string describe_actor(const Actor& actor);

// names.cpp

void claim_name(State& state, const Actor& actor);
void give_up_name(State& state, Actor& actor);
void on_name_claimed(State& state, const ClaimName& claim, const std::optional<NameHolder>& holder);
void on_name_found(State& state, const FindName& question, const std::optional<NameHolder>& holder);

// workers.cpp

Worker* find_worker(const State& state, WorkerId id);
Worker& start_worker(State& state, Job& job, Worker::Role role, const Grant* grant);
/// An idle task worker that suits the grant, or a new one.
Worker& lease_worker(State& state, Job& job, Grant grant);
/// Gives back the grant of a task worker that has nothing left to do.
void end_lease_if_done(State& state, Worker& worker);
void send_task(State& state, Worker& worker, Task& task);
/// Throws a Failure if the worker has no such task.
Task& sent_task(Worker& worker, ipc::Ticket ticket);
void take_from_worker(State& state, Task& task);
void recall(State& state, Worker& worker);
void retire_worker(State& state, Worker& worker);
void kill_worker(State& state, Worker& worker);
void set_blocked(State& state, Worker& worker, std::optional<ipc::Blocked> blocked);
void on_recalled(State& state, Worker& worker, ipc::Ticket first, ipc::Ticket end);
void on_worker_exit(State& state, Worker& worker, const ExitCause& cause);
/// True if there is more to do at a later sweep.
bool sweep_workers(State& state);

// dispatch.cpp

void dispatch(State& state);
bool too_many_blocked(const State& state);
/// Marks what must happen before `task` can finish, which may then start past the cap on blocked workers.
void mark_wanted(State& state, Task& task);
void mark_wanted(State& state, const Object& object);

// liveness.cpp

/// Fails or explains what cannot go on. True if there is more to do at a later sweep.
bool sweep_waiting(State& state);

// jobs.cpp

void start_job(State& state, JobId id, JobSpec spec);
void stop_job(State& state, Job& job, const std::string& reason);
void end_job(State& state, Job& job, JobOutcome outcome);
void on_process_gone(State& state, Job& job);
void notify(State& state, Job& job, std::string text);

// inbox.cpp

/// Throws a Failure on a message that no honest client sends.
void handle_message(State& state, Worker& worker, Bytes message);

// listing.cpp

Status status_of(const State& state);
std::vector<Row> list(const State& state, Listing kind, JobId job, size_t limit);

}  // namespace rt::node
