/// The steps that change a node's tables, grouped by the file that has each.
#pragma once

#include "state.hpp"

namespace rt::node {

// objects.cpp

Object* find_object(const State& state, ObjectId id);
/// With one hold, which is the creator's. Throws a Failure if the id is in use.
Object& create_object(State& state, Worker& creator, ObjectId id);
/// With an id of the node's own making, and one hold, which is the caller's.
Object& create_own_object(State& state, JobId job);
ObjectId mint_id(State& state);
Object& add_object(State& state, ObjectId id, JobId job);
/// Another node's object is borrowed. An id that names nothing gives an object that is lost.
Object& hold(State& state, ObjectId id);
inline Object& hold(Object& object) { return ++object.holds, object; }
void release(State& state, Object& object);
/// Releases what `slot` points to, if anything, and clears it.
void drop(State& state, Object*& slot);
/// For giving the object its actor or reservation.
Object::Unusual& as_handle(State& state, Object& object);
/// Passes one of the caller's holds to the worker.
void give_hold(Worker& worker, Object& object);
/// Throws a Failure if the worker does not hold it.
Object& held_by(const State& state, const Worker& worker, ObjectId id);
/// A new object of the node's own with the worker's value, and one hold, which is the caller's.
Object& take_value(State& state, JobId job, Worker& from, const ipc::Value& value, ipc::Ids contained);
/// Takes the value's block from the worker. With no object, the value is thrown away.
void seal_with_value(State& state, Object* object, Worker& from, const ipc::Value& value, ipc::Ids contained);
void seal(State& state, Object& object, FaultKind fault = FaultKind::none, std::string_view message = {});
/// Forgets a value that is lost or not worth keeping.
void unseal(State& state, Object& object);
void on_watch(State& state, Worker& worker, ObjectId id);
/// Follows through all that sealing and releasing have set off.
void propagate(State& state);

// room.cpp

int64_t store_free_bytes(const State& state);
Storage& give_storage(Object& object, uint64_t size);
void free_block(State& state, Storage& storage);
void free_storage(State& state, Storage& storage);
Object& pin(State& state, Object& body);
void unpin(State& state, Object& body);
/// Starts to bring a body into the arena, unless it is there or on its way.
void bring_in(State& state, Object& body);
/// Tells those who wait for a body that it is here, or why it is not.
void on_body_arrived(State& state, Object& body, Fault failure = {});
void on_allocate(State& state, Worker& worker, const ipc::Allocate& request);
void on_abandon(State& state, Worker& worker, uint64_t offset);
void make_room(State& state);
void on_disk_done(State& state, uint64_t file, const std::string& error);

// loads.cpp

/// Whether every argument is inline or in the arena.
bool has_arguments_at_hand(const Task& task);
bool has_stored_arguments(const Task& task);
/// Sends the task to the worker, now or when its arguments are in the arena.
void deliver(State& state, Worker& worker, Task& task);
void on_pin(State& state, Worker& worker, const ipc::Pin& request);
void on_unpin(State& state, Worker& worker, ipc::RequestId request);
/// Copies the object's body here and takes it over, so that it outlives the node that made it.
void keep_here(State& state, Object& object, std::function<void(State&, Object&)> then);
void advance_loads(State& state);

// transfers.cpp

void start_transfer(State& state, Object& body);
void serve_parked(State& state, Object& body);
void on_source_lost(State& state, Object& body);
/// True if there is more to do at a later sweep.
bool sweep_lingering(State& state);
void on_letter(State& state, Peer& from, const letter::Seek& seek);
void on_letter(State& state, Peer& from, const letter::Source& source);
void on_letter(State& state, Peer& from, const letter::Fetch& fetch);
void on_letter(State& state, Peer& from, const letter::Chunk& chunk);

// borrowing.cpp

/// Holds another node's object. Unless `is_safe`, it is not to be relied on until its owner confirms.
Object& borrow(State& state, ObjectId id, bool is_safe);
/// Asks for the value of an unsealed object that no task here is making.
void want(State& state, Object& object, ObjectId stale_body = {});
letter::Value describe_value(const Object& object, letter::Enclosures& enclosures);
void seal_as(State& state, Object& object, const letter::Value& value);
void answer_wanters(State& state, Object& object);
void seal_as_orphan(State& state, Object& object);
void on_letter(State& state, Peer& from, const letter::Borrow& borrow);
void on_letter(State& state, Peer& from, const letter::Lent& lent);
void on_letter(State& state, Peer& from, const letter::Return& returned);
void on_letter(State& state, Peer& from, const letter::Want& wanted);
void on_letter(State& state, Peer& from, const letter::Sealed& sealed);

// lineage.cpp

bool is_lost(const State& state, const Object& body);
/// For a sealed object whose body is lost: has it made again, or seals it as lost.
void recover(State& state, Object& object);
/// Makes a resident body that another node owns this node's own.
void adopt(State& state, Object& body);
/// Keeps a finished task if it could make `result` again, and otherwise discards it.
void archive(State& state, Task& task, Object& result);
void forget_lineage(State& state, Object& object);
/// Drops the value of an object that only lineage holds.
void shed(State& state, Object& object);
void rebuild(State& state, Object& object);

// streams.cpp

/// How many items the task's attempt may have made before it waits.
uint64_t allowance_of(const Task& task);
void on_yield(State& state, Worker& worker, const ipc::Yield& yield);
void on_next(State& state, Worker& worker, const ipc::Next& next);
void serve_takers(State& state, Object& result);
/// Answers a waiting Yield if the task may go on, or has been stopped.
void wake_yielder(State& state, Task& task);
void on_letter(State& state, Peer& from, const letter::Item& item);

// requests.cpp

/// The node's scratch need, reset for one task.
Need& begin_need(State& state, const Task& task, Need::For purpose);
/// The task's anchor, if it has one, is its reservation. Reports a need that can never be met, at once and
/// once.
void attach_demand(State& state, Task& task, const Need& need);
/// Its bundles come from a reservation that is not simply held here.
bool is_routed(const Demand& demand);
Supply& supply_of(State& state, const Demand& demand);
const Supply& supply_of(const State& state, const Demand& demand);
/// Why the demand can never be met in its reservation, or nothing.
std::string placement_flaw(const Demand& demand);
/// Sets or clears the demand's impossibility.
void judge(State& state, Demand& demand, const std::optional<control::talk::Misfit>& misfit);
void judge_alone(State& state, Demand& demand);
void report_impossible(State& state, const Task& task);
Grant take_grant(State& state, Demand& demand, const Bundle& bundle, const Devices& apart_from = {});
void return_grant(State& state, Grant& grant);
void set_lent(State& state, Grant& grant, bool is_lent);
/// "`square`", "a group of 4 `Counter` actors", "a reservation".
std::string describe_request(const Task& task);
/// "2 CPUs", "4 bundles of 1 CPU".
std::string describe_need(const Need& need);
std::string impossibility_message(const Task& task, const std::string& reason);

// reservations.cpp

void on_reserve(State& state, Worker& worker, const ipc::Reserve& reserve);
/// Queues the request for all its bundles, or for those that it has lost.
void request_reservation(State& state, Object& handle);
void grant_reservation(State& state, Task& task);
void lease_parts(State& state, Task& task, const std::vector<control::talk::Place>& places);
void refuse_lease(State& state, Task& task);
void end_reservation(State& state, Object& handle, const Fault& cause);
void on_reservation_peer_dead(State& state, Object& handle, Owner dead);
void on_letter(State& state, Peer& from, const letter::Lease& lease);
void on_letter(State& state, Peer& from, const letter::Leased& leased);

// tasks.cpp

Function& function_of(State& state, ipc::FunctionKey key);
void define_function(State& state, ipc::FunctionKey key, uint64_t signature, std::string_view name);
Task& new_task(State& state, Task::Kind kind, Job* job, Function* function);
/// Of what the worker submits.
Level level_below(const Worker& submitter, int32_t priority);
void take_arguments(State& state, Task& task, const ipc::Arguments& arguments);
void await_object(State& state, Task& task, Object& object);
/// Waits for all the arguments of a task that is in no line, and then goes on.
void await_arguments(State& state, Task& task);
/// Counts one thing that the task waited for. `object` is that thing, if it is one.
void on_resolved(State& state, Task& task, const Object* object);
void inherit_failure(State& state, Task& task, const Object& cause);
void on_submit(State& state, Worker& worker, const ipc::Submit& submit);
void on_done(State& state, Worker& worker, const ipc::Done& done);
void on_started(State& state, Worker& worker, ipc::Ticket ticket);
void on_cancel(State& state, ObjectId id);
void fail_overdue_tasks(State& state);
/// From what a worker or a peer says, which may be nonsense.
Stint stint_of(const State& state, Duration age, Duration run_time, int pid, NodeId node = {});
/// Records the outcome that was just sealed, and lets go of the result.
void conclude(State& state, Task& task, const Stint& stint);
void note_run_time(Function& function, Duration run_time);
/// Decides the task's outcome and stops it, wherever it is.
void fail(State& state, Task& task, FaultKind kind, std::string_view message);
/// Puts a task that was taken from its worker or executor back at the front of its line.
void requeue(State& state, Task& task);
/// Uses up one retry, or returns false.
bool spend_retry(State& state, Task& task);
/// For a function whose worker or node has died as `death` says.
void retry_or_fail(State& state, Task& task, FaultKind kind, const std::string& death);
void settle_account(State& state, Task& task);
/// Frees a task that is in no line.
void discard(State& state, Task& task);

// history.cpp

Tally& tally_of(State& state, const Task& task);
/// Of its tasks here, and on the nodes that have left it.
TaskCounts counts_of(const State& state, const Job& job);
void remember(State& state, const Task& task, const Object& result, const Stint& stint);

// offload.cpp

/// Sends a task that has just become ready to the node of its arguments, if that is worth it.
bool follow_arguments(State& state, Task& task);
/// For a demand that spreads: sends its first task to the node whose turn it is. False if that is this one.
bool take_turn(State& state, Task& head, bool& must_wait);
/// Finds other nodes for what cannot start here now.
void offload(State& state, Demand& demand, bool only_wanted);
/// Holds back the demand's next question, for longer each time in a row.
void back_off(State& state, Demand& demand);
letter::Call describe_call(State& state, Peer& to, const Task& task, letter::Enclosures& enclosures);
void forward(State& state, Task& task, Peer& to, bool insists, Object* anchor = nullptr,
             uint32_t reserved_bundle = 0);
void take_from_executor(Task& task);
void on_executor_dead(State& state, Peer& peer);
void on_letter(State& state, Peer& from, const letter::Finished& finished);

// guests.cpp

/// Gives a guest the call's arguments, anchor and level.
void take_call(State& state, Task& task, const letter::Call& call);
Need& guest_need(State& state, const Task& task, const letter::Call& call, Need::For purpose);
void send_finished(State& state, const Task::Guest& guest, const Object& result, const Stint& stint);
/// Sends a guest that has not begun back to its owner.
void refuse(State& state, Task& task);
void refuse_fresh_guests(State& state);
void refuse_overstaying_guests(State& state, const Demand& demand);
void on_letter(State& state, Peer& from, const letter::Forward& forward);
void on_letter(State& state, Peer& from, const letter::Steer& steer);

// calls.cpp

/// Puts a new call in its caller's order.
void admit_call(State& state, Task& call);
/// Moves the calls of one caller that no longer wait for anything.
void advance_calls(State& state, Actor& actor, uint64_t caller);
void withdraw_call(State& state, Task& call);
void send_calls(State& state, Actor& actor);
void apply_call_defaults(const Actor& actor, Task& call);
void on_deferred(State& state, Worker& worker, ipc::Ticket ticket);
/// For a call that is in no line.
void fail_loose_call(State& state, Task& call, const Fault& cause, const char* outcome);

// actors.cpp

void on_spawn(State& state, Worker& worker, const ipc::Spawn& spawn);
/// Counts a member that has arrived and has its name.
void on_member_named(State& state, Gang& gang);
void request_gang(State& state, Gang& gang);
void drop_request(State& state, Gang& gang);
void start_gang(State& state, Task& request);
void construct(State& state, Actor& actor, Grant grant);
void on_constructed(State& state, Actor& actor, const Fault& outcome);
void on_saved(State& state, Worker& worker, const ipc::Saved& saved);
/// False if it may not restart.
bool spend_restart(Actor& actor);
/// `death` says how the worker ended.
void on_actor_crash(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death);
enum class Ending : bool { abrupt, graceful };
void end_actor(State& state, Actor& actor, Fault cause, Ending ending);
void on_kill(State& state, ObjectId id);
/// "actor `Counter`", with its name or rank if it has one.
std::string describe_actor(const Actor& actor);

// rolls.cpp

/// The handle of another member of an owned actor's group, if anyone still holds it.
Object* find_member(const State& state, const Actor& sibling, uint32_t rank);
/// The actor's process has gone, as `fate` says.
void vacate_seat(Actor& actor, const std::string& fate, Ending ending = Ending::abrupt);
void on_sign(State& state, const Worker& worker, const ipc::Sign& sign);
void on_letter(State& state, Peer& from, const letter::Sign& sign);
void on_letter(State& state, Peer& from, const letter::Signed& reply);

// placing.cpp

/// Asks a node for each member of the gang. `part` is what they are placed in, if anything.
void place_gang(State& state, Task& request, const std::vector<control::talk::Place>& places, Object* part,
                uint32_t index);
void start_if_all_granted(State& state, Gang& gang);
/// Ends the actor's hosting, if it has one, and tells the host.
void dismiss_host(State& state, Actor& actor, const Fault& cause, Ending ending);
void on_host_dead(State& state, Actor& actor, const Peer& host);
void on_letter(State& state, Peer& from, const letter::News& news);

// hosting.cpp

void tell_owner(State& state, Actor& actor, letter::News::That that, const Fault& cause = {});
/// Sends the outcomes whose state the owner has, or all of them.
void release_confirmed(State& state, Actor& actor, bool all);
void end_hosting(State& state, Actor& actor);
void on_letter(State& state, Peer& from, const letter::Host& host);
void on_letter(State& state, Peer& from, const letter::Order& order);

// routes.cpp

/// Null if the handle is this node's own and is no actor's.
Actor* actor_behind(Object& handle, State& state);
void forward_calls(State& state, Actor& actor);
/// The actor is no longer at its host. Calls that were sent there come back, and those that `may_have_run`
/// cost a retry.
void leave_host(State& state, Actor& actor, const std::optional<Fault>& may_have_run, Peer* from);
/// Sends the demand's tasks to the part that they are placed in, if that has a place.
void route_placed(State& state, Demand& demand);
void answer_seekers(State& state, Object& handle);
void on_letter(State& state, Peer& from, const letter::Where& where);
void on_letter(State& state, Peer& from, const letter::There& there);

// names.cpp

void claim_name(State& state, Object& handle);
/// `cause` answers the creator, if it is still waiting.
void give_up_name(State& state, Object& handle, const Fault& cause);
void on_find(State& state, const Worker& worker, const ipc::Find& find);

// workers.cpp

Worker* find_worker(const State& state, WorkerId id);
Worker& start_worker(State& state, Job& job, Worker::Role role, const Grant* grant);
/// An idle task worker that suits the grant, or a new one.
Worker& lease_worker(State& state, Job& job, Grant grant);
void give_up_grant(State& state, Worker& worker);
/// Gives back the grant of a task worker that has nothing left to do.
void end_lease_if_done(State& state, Worker& worker);
/// Its arguments must be at hand.
void send_task(State& state, Worker& worker, Task& task);
/// Throws a Failure if the worker has no such task.
Task& sent_task(Worker& worker, ipc::Ticket ticket);
/// Of a task that has not said so itself. It is exact only for one that has its worker to itself.
Stint stint_so_far(const State& state, const Task& task);
void take_from_worker(State& state, Task& task);
void recall(State& state, Worker& worker);
void retire_worker(State& state, Worker& worker);
void kill_worker(State& state, Worker& worker);
void set_blocked(State& state, Worker& worker, std::optional<ipc::Blocked> blocked);
void on_recalled(State& state, Worker& worker, ipc::Ticket first, ipc::Ticket end);
/// True if there is more to do at a later sweep.
bool sweep_workers(State& state);

// exits.cpp

void on_worker_exit(State& state, Worker& worker, const ExitCause& cause);
void on_memory_pressure(State& state, const std::string& situation, const std::vector<WorkerMemory>& usage);

// dispatch.cpp

void dispatch(State& state);
bool too_many_blocked(const State& state);
/// How many tasks like this one a worker may have at a time.
size_t window_for(const Task& task);
/// Marks what must happen before `task` can finish, which may then start past the cap on blocked workers.
void mark_wanted(State& state, Task& task);
void mark_wanted(State& state, const Object& object);

// deadlock.cpp

void break_deadlocks(State& state);

// liveness.cpp

/// Fails or explains what cannot go on. True if there is more to do at a later sweep.
bool sweep_waiting(State& state);

// jobs.cpp

Job* find_job(State& state, JobId id);
Job& start_job(State& state, JobId id, JobSpec spec, bool is_detached);
/// Makes the task wait until the job can start processes here.
void await_setting(State& state, Task& task);
void on_job_prepared(State& state, Job& job, JobSetting setting);
void introduce(State& state, Job& job, Peer& to);
void stop_job(State& state, Job& job, const std::string& reason);
void end_job(State& state, Job& job, JobOutcome outcome);
/// Forgets the jobs that have ended and have nothing left. True if some still wait.
bool reap_jobs(State& state);
void notify(State& state, Job& job, std::string text);
void on_output(State& state, Job& job, std::string records);
void on_letter(State& state, Peer& from, const letter::Introduce& introduce);
void on_letter(State& state, Peer& from, const letter::AboutJob& about);
void on_letter(State& state, Peer& from, const letter::Output& output);
/// Passes a record to the job's home, which may be this node.
void publish(State& state, Job& job, Published published);
void on_letter(State& state, Peer& from, const letter::Publish& publish);

// courier.cpp

void post(State& state, Peer& to, const letter::Letter& letter, const letter::Enclosures& enclosures = {});
/// Does nothing if the node is dead.
void post(State& state, Owner to, const letter::Letter& letter, const letter::Enclosures& enclosures = {});
/// Throws a Failure if it is malformed.
void on_frame(State& state, std::string_view bytes);
/// Acts on the letters whose turn has come. False if there were none.
bool read_mail(State& state);
void send_frames(State& state);
void on_link_lost(State& state, Peer& peer, const std::string& cause);
/// True if there is more to do at a later sweep.
bool sweep_links(State& state);

// peers.cpp

bool is_dead(const State& state, Owner owner);
/// Null if it is dead.
Peer* peer_of(State& state, Owner owner);
Peer* peer_of(State& state, const control::talk::Place& place);
/// Asks the control store about the nodes, and acts on what it says before `then`.
void locate(State& state, std::vector<Owner> owners, std::function<void(State&)> then = nullptr);

// control.cpp

/// The handler gets an answer of the kind that the question has.
void ask(State& state, control::talk::Question question, Cluster::Handler handler);
void on_control_link(State& state, bool is_up);
void on_control_answer(State& state, uint64_t ticket, control::talk::Answer& answer);
Instant next_heartbeat(const State& state);
void send_heartbeat(State& state);
void answer_nodes(State& state, const Worker& worker, ipc::RequestId request);
void answer_future_nodes(State& state, const Worker& worker, ipc::RequestId request);
/// A further line for a notice about work that waits, or nothing.
std::string autoscaler_remark(const State& state);

// drain.cpp

/// It takes no more calls here, and goes on elsewhere once it is at rest.
bool is_about_to_move(const State& state, const Actor& actor);
/// Whether a drain would have to wait for something.
bool has_work(const State& state);
/// True if there is more to do at a later sweep.
bool sweep_drain(State& state);
void on_letter(State& state, Peer& from, const letter::Evacuate& evacuate);

// inbox.cpp

/// Throws a Failure on a message that no honest client sends.
void handle_message(State& state, Worker& worker, Bytes message);
void handle_letter(State& state, Peer& from, const letter::Letter& letter);

// listing.cpp and audit.cpp

Status status_of(const State& state);
Page list(const State& state, const Query& query);
Census census_of(const State& state);
std::string audit(const State& state);

}  // namespace rt::node
