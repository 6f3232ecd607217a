/// A fake worker or driver: its two rings, its claims, and the conversation that the client library holds.
#pragma once

#include <map>
#include <memory>

#include "ipc/codec.hpp"
#include "ipc/messages.hpp"
#include "node/node.hpp"
#include "routine.hpp"
#include "timeline.hpp"

namespace rt::sim {

class Host;
class Process;
struct World;

using Message = std::vector<std::byte>;

/// An object that a process holds. The last Ref sends the Release.
struct Held {
  Held(Process& holder, ObjectId id) : holder(holder), id(id) {}
  ~Held();

  Process& holder;
  ObjectId id;
  bool is_watched = false;
  bool is_ready = false;
  bool is_stored = false;
  bool was_read = false;
  FaultKind fault = FaultKind::none;
  std::string data;
};
using Ref = std::shared_ptr<Held>;
using Refs = std::vector<Ref>;

class Process {
 public:
  /// Resumes when news or the clock makes `done` true, or at the deadline.
  struct Wait {
    bool await_ready() const { return process.poll(); }
    void await_suspend(std::coroutine_handle<> waiter) const { process.suspend(waiter); }
    void await_resume() const {}
    Process& process;
  };

  Process(World& world, Host& host, WorkerId id);
  ~Process();

  // What the host does to it.
  void start();
  void deliver(Bytes message);
  /// Ends it at once. The raylet finds out later.
  void die(int code);
  ipc::Ticket recall(ipc::Ticket end);
  /// The tasks that would be charged a retry if it died now.
  std::vector<ObjectId> tasks_at_risk();

  // What its program does.
  template <class Up>
  void send(const Up& message) {
    static ipc::Encoder encoder;
    encoder.clear();
    write(encoder.add(message));
  }
  /// `why` is for the report of a hang.
  Wait wait(const char* why, std::function<bool()> done, Instant deadline = never);
  /// Works without reading the ring.
  Wait sleep(Duration duration);
  /// As `wait`, and lends out the CPUs.
  Routine<> block(const char* why, std::function<bool()> done, Instant deadline = never,
                  bool on_budget = false);
  ipc::RequestId new_request() { return ++last_request_; }
  bool has_answer(ipc::RequestId request) const { return answers_.contains(request); }
  Routine<ipc::Answer> answer_to(const char* why, ipc::RequestId request);
  /// The next Run that it wins from the raylet. Empty at the deadline, and none once it is retired.
  Routine<std::optional<Message>> claim_next(Instant deadline);
  ObjectId mint() { return {assignment.owner, assignment.first_serial + ++minted_}; }
  /// For an id that the raylet already counts as held by this process.
  Ref accept(ObjectId id);
  Ref adopt(ObjectId id);
  void forget(ObjectId id);
  void watch(Held& held);
  void define(ipc::FunctionKey function, std::string_view name);

  World& world;
  Host& host;
  const WorkerId id;
  /// Unique in the world.
  const uint64_t pid;
  bool is_alive = true;
  ipc::Assign assignment;
  std::vector<Message> to_raylet;
  ipc::Ticket first_unclaimed = 0;
  uint64_t spent_bytes = 0;
  uint64_t calls_made = 0;
  /// Off where a wait for the budget would be the program's own deadlock.
  bool heeds_budget = true;

  /// What it has claimed and not finished.
  std::vector<ObjectId> running;
  /// The actor that it hosts.
  ObjectId actor;
  /// What its work may use now. Null while it has none.
  const Bundle* using_now = nullptr;
  /// It has blocked under its present grant, so its CPUs may have gone to others as well.
  bool has_lent = false;
  /// The raylet chose to kill it for want of memory.
  bool is_memory_victim = false;
  /// Of the arena, which it is reading or writing.
  uint64_t pinned_bytes = 0;
  const char* waits_for = "its start";
  ObjectId waits_on;

 private:
  void write(Bytes message);
  void handle(Message message);
  bool poll();
  void suspend(std::coroutine_handle<> waiter);
  void wake_after(Duration delay);

  std::vector<Message> to_worker_;
  std::vector<Message> runs_;
  std::map<ObjectId, std::weak_ptr<Held>> refs_;
  std::map<ipc::RequestId, ipc::Answer> answers_;
  ipc::RequestId last_request_ = 0;
  uint64_t heard_ = 0;
  uint64_t minted_ = 0;
  uint64_t defined_ = 0;
  bool is_retired_ = false;
  bool has_wake_due_ = false;

  std::function<bool()> done_;
  Instant deadline_ = never;
  std::coroutine_handle<> waiter_;
  std::optional<Routine<int>> program_;
};

/// The task, call or actor that a Run is for.
ObjectId subject_of(Process& process, const ipc::Run& run);

/// What every process runs. Returns the exit code.
Routine<int> worker_main(Process& process);

}  // namespace rt::sim
