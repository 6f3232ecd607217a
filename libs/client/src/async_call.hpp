#pragma once

#include <memory>

#include "promise.hpp"
#include "session.hpp"

namespace rt::client {

/// A call that goes on after its thunk has returned. It lives until it is settled and the last coroutine that
/// it started has ended, since any of those may refer to its arguments. Only its own thread touches it, and
/// it must not end under the session's lock.
class AsyncCall : public std::enable_shared_from_this<AsyncCall> {
 public:
  using Kept = std::unique_ptr<void, void (*)(void*)>;

  struct Arguments {
    /// As the job has decoded them. They may point into all of the rest.
    Kept decoded;
    std::vector<std::byte> message;
    std::vector<OwnedRef> fetched;
    /// The raylet keeps these in place only until the call is settled.
    std::vector<ObjectId> in_arena;
  };

  static std::shared_ptr<AsyncCall> begin(Session& session, const rt_promise& promise, Arguments arguments);
  AsyncCall(Session& session, const rt_promise& promise, Arguments arguments);
  ~AsyncCall();

  /// Its outcome is known, though that may still wait for the actor's state to be saved.
  void on_answered();
  bool has_answered() const { return has_answered_; }
  /// The raylet has been told. This may end its life.
  void on_settled() { std::exchange(until_settled_, nullptr); }

  rt_promise promise;
  bool is_reentrant = false;
  size_t alarm_count = 0;

 private:
  Session& session_;
  std::string name_;
  Arguments arguments_;
  std::vector<ipc::RequestId> leases_;
  bool has_answered_ = false;
  std::shared_ptr<AsyncCall> until_settled_;
};

/// The asynchronous call whose code this thread is running, or null.
inline thread_local AsyncCall* current_call = nullptr;

}  // namespace rt::client
