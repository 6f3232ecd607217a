/// The order of an actor's calls. Each caller's start in order, and a missing argument holds back that caller
/// alone.

#include <fmt/core.h>

#include "state.hpp"

namespace rt::node {
namespace {

/// Enough to keep a fast actor busy while the raylet looks elsewhere.
constexpr size_t calls_sent_ahead = 512;
constexpr size_t call_bytes_sent_ahead = 192 * limits::kib;

void make_ready(Actor& actor, Task& call) {
  call.phase = Task::Phase::queued;
  actor.ready.push_back(&call);
}

}  // namespace

void admit_call(State& state, Task& call) {
  if (call.actor == nullptr)
    return fail(state, call, FaultKind::actor_died, "the actor of this handle no longer exists");
  Actor& actor = *call.actor;
  if (actor.phase == Actor::Phase::dead) {
    call.actor = nullptr;
    return fail(state, call, actor.death.kind,
                fmt::format("`{}` did not run: {}", call.name(), actor.death.message));
  }
  if (call.dependencies.size() == 0 && !actor.held_back.contains(call.caller)) {
    call.unresolved = 0;
    make_ready(actor, call);
    return send_calls(state, actor);
  }
  actor.held_back[call.caller].push_back(&call);
  on_resolved(state, call, nullptr);
}

void advance_calls(State& state, Actor& actor, WorkerId caller) {
  const auto entry = actor.held_back.find(caller);
  Line& line = entry->second;
  for (Task* call = nullptr; (call = line.front()) != nullptr && call->unresolved == 0;) {
    line.remove(call);
    make_ready(actor, *call);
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
  // Calls that come back from a recall must go out again before any later one.
  if (actor.phase != Actor::Phase::alive || actor.worker->recalls_pending > 0) return;
  Worker& worker = *actor.worker;
  const size_t concurrency = actor.setup.concurrency;
  while (Task* call = actor.ready.front()) {
    const bool has_room =
        worker.sent.size() < concurrency + calls_sent_ahead && worker.sent_bytes < call_bytes_sent_ahead;
    if (worker.sent.size() >= concurrency && !has_room) return;
    actor.ready.remove(call);
    send_task(state, worker, *call);
  }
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
