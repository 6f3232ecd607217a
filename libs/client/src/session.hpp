/// The conversation with the raylet, shared by all of a process's threads.
///
/// No thread is set aside to read the ring, since handing a message over would cost more than the rest of a
/// round trip. One of the threads that wait reads for all, and the others follow on a condition variable.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "connection.hpp"
#include "ipc/messages.hpp"
#include "refs.hpp"
#include "status.hpp"

namespace rt::client {

using Lock = std::unique_lock<std::mutex>;

enum class Waiting : uint8_t { for_refs, for_budget, for_answer };

struct Callback {
  void (*function)(void*) = nullptr;
  void* context = nullptr;
  /// Holds one count.
  rt_ref* ref = nullptr;
};

/// Take `lock()` to use anything but `assignment` and the shared memory.
class Session {
 public:
  /// Throws a Failure in a process that may not call rt, or not yet.
  static Session& current();
  /// Null where `current` would throw.
  static Session* try_current();

  Lock lock() { return Lock(mutex_); }

  /// Handles messages until `done()`. False at the deadline.
  template <class Done>
  bool wait(Lock& lock, Instant deadline, Done done) {
    while (true) {
      if (!has_leader_) receive();
      if (done()) return true;
      if (deadline != never && Clock::now() >= deadline) return false;
      sleep(lock, deadline);
    }
  }

  /// As `wait`, for what other work must bring about. The raylet lends out this worker's CPUs meanwhile.
  template <class Done>
  bool block(Lock& lock, Instant deadline, Waiting waiting, Done done) {
    if (assignment.is_driver) return wait(lock, deadline, done);
    const bool may_end_alone =
        deadline != never || waiting == Waiting::for_answer || std::this_thread::get_id() != only_task_thread;
    std::optional<uint64_t> announced;
    const bool finished = wait(lock, deadline, [&] {
      if (done()) return true;
      if (announced == heard_) return false;
      if (!announced) ++blocked_threads_;
      announced = heard_;
      connection.send(
          ipc::Blocked{heard_, may_end_alone || blocked_threads_ > 1, waiting == Waiting::for_budget});
      return false;
    });
    if (announced && --blocked_threads_ == 0) connection.send(ipc::Resumed{});
    return finished;
  }

  /// Makes every thread that waits test its condition again.
  void wake_waiters();

  ipc::RequestId new_request() { return ++last_request_; }
  /// Its answer will be dropped.
  void abandon(ipc::RequestId request) { abandoned_.insert(request); }
  ipc::Answer await_answer(Lock& lock, ipc::RequestId request);
  /// Nothing at the deadline, and a later answer is dropped.
  std::optional<ipc::Answer> await_answer_until(Lock& lock, ipc::RequestId request, Instant deadline);
  /// For an answer that may have to wait for other work. Nothing at the deadline, and a later answer is
  /// dropped.
  std::optional<ipc::Answer> await_slow_answer(Lock& lock, ipc::RequestId request, Instant deadline);
  /// Sends a message that has a `request`, and throws a Refusal if the answer is a fault.
  template <class Question>
  ipc::Answer ask(Lock& lock, Question question) {
    question.request = new_request();
    connection.send(question);
    ipc::Answer answer = await_answer(lock, question.request);
    if (answer.fault != FaultKind::none) throw Refusal(answer.fault, answer.message);
    return answer;
  }

  /// The first of `count` new ids with consecutive serials.
  ObjectId mint(Lock& lock, uint64_t count = 1);
  /// One more count on an object that something else keeps alive for now.
  rt_ref* adopt(ObjectId id);
  void release(rt_ref* ref);
  /// Asks for the value, unless that was done. It takes a flush.
  void watch(rt_ref& ref);

  Bytes bytes_of(const ipc::Value& value);
  /// Changes whenever a ref becomes ready.
  uint64_t heard() const { return heard_; }
  uint64_t failures_heard() const { return failures_heard_; }

  Connection connection;
  ipc::Assign assignment;
  RefTable refs;
  /// Of the submit budget.
  uint64_t spent_bytes = 0;
  /// The thread that runs all of this worker's tasks, if just one does.
  std::thread::id only_task_thread = std::this_thread::get_id();

  /// Copies of Run messages, and buffers for more of them.
  std::deque<std::vector<std::byte>> runs;
  std::vector<std::vector<std::byte>> spare_buffers;
  bool retired = false;

  /// By lease: values that were large once, and came back small when they were made again.
  std::map<uint64_t, std::vector<std::byte>> leased_copies;

  std::multimap<ObjectId, Callback> waiting_callbacks;
  std::deque<Callback> due_callbacks;

  /// Alarms that wait for a message.
  std::multimap<ObjectId, rt_alarm*> ready_alarms;
  std::map<ipc::RequestId, rt_alarm*> pin_alarms;
  std::multimap<ipc::Ticket, rt_alarm*> unwanted_alarms;
  /// The latest of those that the raylet has named, since it may do so before a call has set its alarm.
  std::set<ipc::Ticket> unwanted_calls;

 private:
  void receive();
  void handle(Bytes message);
  void on_ready(const ipc::Ready& ready);
  void on_run(Bytes message);
  void on_answer(ipc::Answer answer);
  void on_unwanted(ipc::Ticket ticket);
  void sleep(Lock& lock, Instant deadline);

  std::mutex mutex_;
  std::condition_variable news_;
  bool has_leader_ = false;
  std::atomic<bool> is_leader_woken_ = false;
  uint32_t followers_ = 0;
  uint32_t blocked_threads_ = 0;
  uint64_t heard_ = 0;
  uint64_t failures_heard_ = 0;
  uint64_t next_serial_ = 0;
  uint64_t end_serial_ = 0;
  ipc::RequestId last_request_ = 0;
  std::map<ipc::RequestId, ipc::Answer> answers_;
  std::set<ipc::RequestId> abandoned_;
};

/// Of the calling thread's last `throw`.
std::string throw_site();

}  // namespace rt::client
