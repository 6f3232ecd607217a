/// The order of an actor's calls. Each caller's start in order, and a missing argument holds back that caller
/// alone.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {
namespace {

/// Enough to keep a fast actor busy while the raylet looks elsewhere.
constexpr size_t calls_sent_ahead = 512;
constexpr size_t call_bytes_sent_ahead = 192 * limits::kib;

void make_ready(const State& state, Actor& actor, Task& call) {
  call.queued_at = state.now;
  call.phase = Task::Phase::queued;
  actor.ready.push_back(&call);
}

}  // namespace

void fail_loose_call(State& state, Task& call, const Fault& cause, const char* outcome) {
  if (call.anchor != nullptr) call.anchor->is_heard = true;
  if (call.guest() && call.actor != nullptr && call.actor->has_moved)
    call.guest()->verdict = Verdict::refused;
  call.actor = nullptr;
  call.phase = Task::Phase::waiting;
  fail(state, call, cause.kind, fmt::format("`{}` {}: {}", call.name(), outcome, cause.message));
}

void admit_call(State& state, Task& call) {
  call.actor = actor_behind(*call.anchor, state);
  if (call.actor == nullptr)
    return fail(state, call, FaultKind::actor_died, "the actor of this handle no longer exists");
  Actor& actor = *call.actor;
  if (actor.phase == Actor::Phase::dead) return fail_loose_call(state, call, actor.death, "did not run");
  if (call.dependencies.size() == 0 && !actor.held_back.contains(call.caller)) {
    call.unresolved = 0;
    make_ready(state, actor, call);
    return send_calls(state, actor);
  }
  actor.held_back[call.caller].push_back(&call);
  await_arguments(state, call);
}

void advance_calls(State& state, Actor& actor, uint64_t caller) {
  const auto entry = actor.held_back.find(caller);
  Line& line = entry->second;
  for (Task* call = nullptr; (call = line.front()) != nullptr && call->unresolved == 0;) {
    line.remove(call);
    make_ready(state, actor, *call);
  }
  if (line.empty()) actor.held_back.erase(entry);
  send_calls(state, actor);
}

void withdraw_call(State& state, Task& call) {
  if (call.actor == nullptr) return;
  if (call.phase == Task::Phase::queued) return call.actor->ready.remove(&call);
  call.actor->held_back[call.caller].remove(&call);
  advance_calls(state, *call.actor, call.caller);
}

void send_calls(State& state, Actor& actor) {
  if (actor.worker == nullptr) return forward_calls(state, actor);
  Worker& worker = *actor.worker;
  // Calls that come back from a recall must go out again before any later one.
  if (actor.phase != Actor::Phase::alive || worker.recalls_pending > 0 || is_about_to_move(state, actor))
    return;
  const size_t concurrency = actor.setup.concurrency;
  for (Task* call = nullptr; worker.loading == nullptr && (call = actor.ready.front()) != nullptr;) {
    // Stored arguments are pinned from now on, so such a call is not sent ahead.
    const bool has_room = worker.sent.size() < concurrency + calls_sent_ahead &&
                          worker.sent_bytes < call_bytes_sent_ahead && !has_stored_arguments(*call);
    if (worker.sent.size() >= concurrency && !has_room) return;
    actor.ready.remove(call);
    apply_call_defaults(actor, *call);
    deliver(state, worker, *call);
  }
}

void apply_call_defaults(const Actor& actor, Task& call) {
  if (!std::exchange(call.has_own_retries, true)) call.retries = actor.call_retries;
  if (actor.call_timeout != Duration::zero() && call.rare->timeout == Duration::zero())
    call.rare.edit().timeout = actor.call_timeout;
}

void on_deferred(State& state, Worker& worker, ipc::Ticket ticket) {
  Task& call = sent_task(worker, ticket);
  if (call.kind != Task::Kind::method || call.phase != Task::Phase::sent) ipc::Decoder::malformed();
  worker.sent.remove(&call);
  worker.sent_bytes -= call.sent_bytes;
  worker.deferred.emplace(ticket, &call);
  call.phase = Task::Phase::deferred;
  send_calls(state, *call.actor);
}

}  // namespace rt::node
