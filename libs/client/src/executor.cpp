/// Runs what the raylet sends, and sends back the outcomes.

#include "executor.hpp"

#include <fmt/core.h>
#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "async_call.hpp"
#include "base/text.hpp"
#include "callbacks.hpp"
#include "client/process.hpp"
#include "encoding.hpp"
#include "functions.hpp"
#include "ipc/last_words.hpp"
#include "loop.hpp"

namespace rt::client {
namespace {

struct Hosted {
  Activity latest;
  bool has_signed = false;
  void* actor = nullptr;
  void (*destroy_actor)(void*) = nullptr;
  /// Null unless the actor offers its state and may restart.
  void (*save_actor)(void*) = nullptr;
};

/// Guarded by the session's lock.
Hosted& hosted() {
  static auto* const instance = new Hosted;
  return *instance;
}

thread_local rt_promise* running = nullptr;

class Executor;
thread_local Executor* this_executor = nullptr;

/// The raylet labels output with the activity that it finds when it reads, so it must have read all earlier
/// output.
void await_output_read() {
  constexpr Duration patience = 1s;
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
    int unread = 0;
    struct stat kind {};
    const auto has_unread = [&] { return ::ioctl(fd, FIONREAD, &unread) == 0 && unread > 0; };
    if (!has_unread() || ::fstat(fd, &kind) != 0 || !S_ISFIFO(kind.st_mode)) continue;
    for (const Instant end = Clock::now() + patience; has_unread() && Clock::now() < end;) ::usleep(50);
  }
}

/// Take the session's lock.
void label_output(Session& session, std::string_view name) {
  if (hosted().latest.function == name) return;
  hosted().latest.function = name;
  await_output_read();
  session.connection.channel().activity.clear();
  session.connection.channel().activity.append(name);
}

void save_state(rt_promise& promise) {
  if (promise.saved_actor == nullptr) return;
  hosted().save_actor(std::exchange(promise.saved_actor, nullptr));
  for (const auto& reply : std::exchange(promise.held_replies, {})) reply();
}

bool must_wait_for_save(const rt_promise* promise) {
  return running != nullptr && running != promise && running->saved_actor != nullptr;
}

void settle(Session& session, rt_promise* promise, const ipc::Value& value, ipc::Ids contained) {
  save_state(*promise);
  if (::__fpending(stdout) > 0) std::fflush(stdout);
  const Duration run_time = Clock::now() - promise->started;
  {
    const Lock lock = session.lock();
    session.connection.send(ipc::Done{promise->ticket, run_time, value, contained, promise->started});
  }
  if (promise->async != nullptr) return promise->async->on_settled();
  if (promise->kept_name) delete promise;
}

/// The first cause of a nested failure is at the end, so a long message loses its middle.
void settle_with_fault(Session& session, rt_promise* promise, FaultKind kind, std::string message) {
  constexpr size_t half = limits::error_text_bytes / 2 - 8;
  if (message.size() > limits::error_text_bytes)
    message.replace(half, message.size() - 2 * half, "\n[...]\n");
  settle(session, promise, {.fault = kind, .data = as_bytes(message)}, {});
}

/// One thread's loop over Run messages.
class Executor {
 public:
  explicit Executor(Session& session) : session_(session) { this_executor = this; }

  /// False when the worker is retired.
  bool run_next() {
    if (!claim_next()) return false;
    rt_promise promise{run_.ticket, Clock::now(), name_};
    if (saves_) promise.saved_actor = self_;
    running = &promise;
    if (function_ != nullptr) {
      call(promise);
    } else {
      settle_with_fault(
          session_, &promise, FaultKind::type_mismatch,
          fmt::format("the actor's job has no `{}` with this signature\n"
                      "  a job contains only the methods that it names in a `.call<>()` or in rt::expose<>()",
                      name_));
    }
    if (async_) [[unlikely]]
      attend(promise);
    running = nullptr;
    pins_.clear();
    return true;
  }

  /// The call takes over its message, and may outlive this executor's interest in it.
  AsyncCall& begin_async(const rt_promise& promise, AsyncCall::Kept kept, bool borrows) {
    AsyncCall::Arguments arguments{std::move(kept), std::exchange(message_, {}), std::exchange(pins_, {})};
    for (const ipc::Dependency& each : run_.dependencies) {
      if (borrows && each.value && each.value->block) arguments.in_arena.push_back(each.id);
    }
    async_ = AsyncCall::begin(session_, promise, std::move(arguments));
    return *(current_call = async_.get());
  }

 private:
  /// Starts no other call until this one has answered or allows it. A reply of its own waits for the save
  /// like any other, since `promise` stands for the actor's turn.
  void attend(rt_promise& promise) {
    current_call = nullptr;
    const std::shared_ptr<AsyncCall> call = std::exchange(async_, nullptr);
    const auto is_released = [&] { return call->has_answered() || (call->is_reentrant && self_ != nullptr); };
    if (!is_released()) Loop::current().run_until(never, is_released);
    save_state(promise);
    if (call->has_answered()) return;
    const Lock lock = session_.lock();
    session_.connection.send(ipc::Deferred{promise.ticket});
  }

  /// Lets coroutines run until there is a call to start, and gives them a turn even if there already is.
  void run_coroutines(Lock& lock, Loop& loop) {
    const auto has_work = [&] { return !session_.runs.empty() || session_.retired; };
    do {
      // The raylet would count an idle worker of tasks against its cap on blocked ones.
      const Loop::Lending lending = hosted().actor != nullptr ? Loop::Lending::idle : Loop::Lending::none;
      if (!loop.await_due(lock, never, lending, has_work)) return;
      rt_promise turn;
      if (hosted().save_actor != nullptr) turn.saved_actor = hosted().actor;
      running = &turn;
      loop.ring_due(lock, [] { return false; });
      lock.unlock();
      if (!turn.held_replies.empty()) save_state(turn);
      running = nullptr;
      lock.lock();
    } while (!has_work() && !loop.is_empty());
  }

  bool claim_next() {
    Lock lock = session_.lock();
    do {
      if (Loop* loop = Loop::existing(); loop != nullptr && !loop->is_empty()) [[unlikely]]
        run_coroutines(lock, *loop);
      session_.wait(lock, never, [&] { return !session_.runs.empty() || session_.retired; });
      if (session_.runs.empty()) return false;
      constexpr size_t reused_buffer_bytes = 4 * limits::kib;
      if (message_.capacity() <= reused_buffer_bytes) session_.spare_buffers.push_back(std::move(message_));
      message_ = std::move(session_.runs.front());
      session_.runs.pop_front();
      ipc::Decoder decoder(message_);
      decoder.tag<ipc::Down>();
      decoder.read_into(run_);
    } while (!session_.connection.channel().claims.claim(run_.ticket));

    if (function_ == nullptr || function_->key != run_.function) function_ = function_by_key(run_.function);
    if (function_ == nullptr) function_ = function_by_signature(run_.signature);
    name_ = run_.name.empty() && function_ != nullptr ? std::string_view(function_->name) : run_.name;
    announce();
    if (run_.timed) session_.connection.send(ipc::Started{run_.ticket});
    self_ = hosted().actor;
    saves_ = hosted().save_actor != nullptr;
    return true;
  }

  void announce() {
    Activity& latest = hosted().latest;
    if (run_.actor) latest.actor = *run_.actor;
    // The rest of its group then know that it is at work, even if it has restarted.
    if (!run_.actor && latest.actor.group_size > 1 && !std::exchange(hosted().has_signed, true))
      session_.connection.send(ipc::Sign{});
    latest.is_actor |= run_.actor.has_value();
    if (hosted().actor == nullptr) latest.attempt = run_.attempt;
    label_output(session_, name_);
  }

  rt_bytes fetch(const ipc::Dependency& dependency) {
    if (dependency.value) {
      const Bytes bytes = session_.bytes_of(*dependency.value);
      return {bytes.data(), bytes.size()};
    }
    Lock lock = session_.lock();
    rt_ref* ref = pins_.emplace_back(session_.adopt(dependency.id)).get();
    session_.watch(*ref);
    session_.connection.flush();
    session_.wait(lock, never, [&] { return ref->is_ready(); });
    return {ref->value.view().data(), ref->value.size()};
  }

  void call(rt_promise& promise) {
    values_.clear();
    for (const ipc::Dependency& dependency : run_.dependencies) values_.push_back(fetch(dependency));
    std::optional<rt_bytes> saved;
    if (run_.actor && run_.actor->restores) {
      saved = values_.back();
      values_.pop_back();
    }
    const size_t count = values_.size() - (run_.arguments_are_stored ? 1 : 0);
    const rt_bytes arguments =
        run_.arguments_are_stored ? values_.back() : rt_bytes{run_.arguments.data(), run_.arguments.size()};
    const rt_call call{sizeof(rt_call),          &promise, self_, arguments, values_.data(), count,
                       saved ? &*saved : nullptr};
    function_->thunk(&call);
    if (!run_.actor) return;
    // The actor may go on reading its constructor's arguments in place.
    constructor_message_.swap(message_);
    constructor_pins_.swap(pins_);
  }

  Session& session_;
  std::vector<std::byte> message_;
  ipc::Run run_;
  const rt_function* function_ = nullptr;
  std::string_view name_;
  void* self_ = nullptr;
  bool saves_ = false;
  std::vector<rt_bytes> values_;
  std::vector<OwnedRef> pins_;
  std::vector<std::byte> constructor_message_;
  std::vector<OwnedRef> constructor_pins_;
  std::shared_ptr<AsyncCall> async_;
};

/// The call whose code this thread is running, or null.
const rt_promise* promise_at_hand() {
  if (current_call != nullptr) return &current_call->promise;
  return running != nullptr && !running->name.empty() ? running : nullptr;
}

}  // namespace

Activity current_activity() {
  Activity activity = hosted().latest;
  if (const rt_promise* promise = promise_at_hand()) activity.function = promise->name;
  return activity;
}

void relabel_output(Session& session) {
  if (const rt_promise* promise = promise_at_hand()) label_output(session, promise->name);
}

void process::serve() {
  Session& session = Session::current();
  Executor executor(session);
  std::vector<std::thread> helpers;
  const bool has_begun = executor.run_next();
  if (Lock lock = session.lock(); hosted().actor != nullptr && hosted().latest.actor.concurrency > 1) {
    session.only_task_thread = {};
    while (helpers.size() + 1 < hosted().latest.actor.concurrency) {
      helpers.emplace_back([&session] {
        // So that a stack overflow here leaves a backtrace, as on the first thread.
        constexpr size_t signal_stack_bytes = 256 * limits::kib;
        const auto room = std::make_unique_for_overwrite<char[]>(signal_stack_bytes);
        const stack_t stack{.ss_sp = room.get(), .ss_size = signal_stack_bytes};
        stack_t before{};
        ::sigaltstack(&stack, &before);
        for (Executor helper(session); helper.run_next();) {
        }
        ::sigaltstack(&before, nullptr);
      });
    }
  }
  while (has_begun && executor.run_next()) {
  }
  for (std::thread& helper : helpers) helper.join();
  stop_callbacks();
  if (hosted().actor != nullptr) hosted().destroy_actor(hosted().actor);
}

}  // namespace rt::client

using namespace rt;
using namespace rt::client;

rt_status rt_fulfil(rt_promise* promise, rt_source value) {
  return guarded([&] {
    Session& session = Session::current();
    if (must_wait_for_save(promise)) {
      const auto held = std::make_shared<Encoded>(session, value, Encoded::Role::result);
      if (promise->async != nullptr) promise->async->on_answered();
      running->held_replies.emplace_back(
          [&session, promise, held] { settle(session, promise, held->take_value(), held->contained()); });
      return;
    }
    Encoded encoded(session, value, Encoded::Role::result);
    if (promise->async != nullptr) promise->async->on_answered();
    settle(session, promise, encoded.take_value(), encoded.contained());
  });
}

void rt_reject(rt_promise* promise, rt_status status, const char* exception_type, const char* message) {
  // A forked child that throws has nobody to tell.
  Session* session = Session::try_current();
  if (session == nullptr) ::_exit(1);
  const std::string type = exception_type != nullptr ? demangle(exception_type) : "";
  std::string text =
      fmt::format("`{}` {} on node {} (pid {})", promise->name, type.empty() ? "failed" : "threw " + type,
                  session->assignment.node_name, ::getpid());
  if (*message != '\0') text.append(": ").append(message);
  // rt's own errors already say where they come from.
  if (!type.empty() && !type.starts_with("rt::")) text += ipc::readable_trace(throw_site());
  if (promise->async != nullptr) promise->async->on_answered();
  const auto reply = [=] { settle_with_fault(*session, promise, static_cast<FaultKind>(status), text); };
  must_wait_for_save(promise) ? static_cast<void>(running->held_replies.emplace_back(reply)) : reply();
}

void rt_become(rt_promise* promise, void* self, void (*destroy)(void*), void (*save)(void*)) {
  Session& session = Session::current();
  {
    const Lock lock = session.lock();
    hosted().actor = self;
    hosted().destroy_actor = destroy;
    if (hosted().latest.actor.saves) hosted().save_actor = save;
  }
  settle(session, promise, {}, {});
}

rt_status rt_save(rt_source state) {
  return guarded([&] {
    Session& session = Session::current();
    Encoded encoded(session, state, Encoded::Role::result);
    const Lock lock = session.lock();
    session.connection.write(ipc::Saved{encoded.take_value(), encoded.contained()});
  });
}

rt_status rt_yield(rt_source item) {
  return guarded([&] {
    Session& session = Session::current();
    const rt_promise* promise = promise_at_hand();
    if (promise == nullptr || (promise->async != nullptr && promise->async->has_answered()))
      throw Failure("an rt::Yield can be called only on the thread of its streaming function");
    Encoded encoded(session, item, Encoded::Role::result);
    Lock lock = session.lock();
    const ipc::RequestId request = session.new_request();
    session.connection.send(ipc::Yield{request, promise->ticket, encoded.take_value(), encoded.contained()});
    const ipc::Answer answer = session.await_slow_answer(lock, request, never).value();
    if (answer.fault != FaultKind::none) throw Refusal(answer.fault, answer.message);
  });
}

rt_promise* rt_begin_async(rt_promise* promise, void* kept, void (*destroy)(void*), int borrows) {
  return &this_executor->begin_async(*promise, {kept, destroy}, borrows != 0).promise;
}

rt_promise* rt_defer(rt_promise* promise) {
  auto* kept = new rt_promise{promise->ticket, promise->started, {}, std::string(promise->name)};
  kept->name = *kept->kept_name;
  Session& session = Session::current();
  save_state(*promise);
  const Lock lock = session.lock();
  session.connection.send(ipc::Deferred{promise->ticket});
  return kept;
}
