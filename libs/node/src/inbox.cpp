/// Reads a worker's message and hands it to the step that it calls for.

#include <fmt/core.h>

#include "state.hpp"

namespace rt::node {
namespace {

void on_define(State& state, const ipc::Define& define) {
  if (state.functions.contains(define.function)) return;
  state.functions.emplace(define.function, std::make_unique<Function>(Function{
                                               define.function, define.signature, std::string(define.name)}));
}

void on_put(State& state, Worker& worker, const ipc::Put& put) {
  seal_with_value(state, &create_object(state, worker, put.id), worker, put.value, put.contained);
}

void on_release(State& state, Worker& worker, ObjectId id) {
  const auto held = worker.holds.find(id);
  if (held == worker.holds.end()) throw Failure("it released an object that it does not hold");
  release(state, *held->second.object);
  if (--held.value().count > 0) return;
  worker.holds.erase(held);
  if (!worker.watching.empty()) worker.watching.erase(id);
}

void on_kill(State& state, ObjectId id) {
  const Object* handle = find_object(state, id);
  if (handle == nullptr || !handle->actor) return;
  Actor& actor = *handle->actor;
  end_actor(state, actor, {FaultKind::actor_died, describe_actor(actor) + " was killed with rt::kill"},
            Ending::abrupt);
}

void on_ask(State& state, const Worker& worker, const ipc::Ask& ask) {
  // The answer vouches for all earlier messages, and so for what they set off.
  propagate(state);
  ipc::Answer answer{.request = ask.request};
  if (ask.what == ipc::Ask::For::serials) answer.number = ++state.last_serial_block * serials_per_block;
  if (ask.what == ipc::Ask::For::nodes) {
    answer.nodes.push_back({state.config.name, Supply(state.config).remaining(), state.supply.remaining()});
  }
  state.out.send(worker.id, answer);
}

/// The destructors of a job that has ended may still run, but can start nothing.
void refuse_work(State& state, Worker& worker, ObjectId id, ipc::RequestId request) {
  const std::string message = fmt::format("job {} has ended", number(worker.job->id));
  seal(state, create_object(state, worker, id), FaultKind::cancelled, message);
  if (request != 0) state.out.send(worker.id, ipc::Answer{request, FaultKind::cancelled, message});
}

}  // namespace

void handle_message(State& state, Worker& worker, Bytes message) {
  using ipc::Up;
  ipc::Decoder in(message);
  const bool has_ended = worker.job->outcome.has_value();
  switch (in.tag<Up>()) {
    case Up::define: return on_define(state, in.read<ipc::Define>());
    case Up::submit: {
      const auto submit = in.read<ipc::Submit>();
      return has_ended ? refuse_work(state, worker, submit.id, 0) : on_submit(state, worker, submit);
    }
    case Up::spawn: {
      const auto spawn = in.read<ipc::Spawn>();
      return has_ended ? refuse_work(state, worker, spawn.id, spawn.request) : on_spawn(state, worker, spawn);
    }
    case Up::reserve: {
      const auto reserve = in.read<ipc::Reserve>();
      return has_ended ? refuse_work(state, worker, reserve.id, 0) : on_reserve(state, worker, reserve);
    }
    case Up::put: return on_put(state, worker, in.read<ipc::Put>());
    case Up::allocate: return on_allocate(state, worker, in.read<ipc::Allocate>());
    case Up::abandon: return on_abandon(state, worker, in.read<ipc::Abandon>().offset);
    case Up::hold: return give_hold(worker, hold(state, in.read<ipc::Hold>().id));
    case Up::release: return on_release(state, worker, in.read<ipc::Release>().id);
    case Up::watch: return on_watch(state, worker, in.read<ipc::Watch>().id);
    case Up::blocked: return set_blocked(state, worker, in.read<ipc::Blocked>());
    case Up::resumed: return set_blocked(state, worker, std::nullopt);
    case Up::started: return on_started(state, worker, in.read<ipc::Started>().ticket);
    case Up::deferred: return on_deferred(state, worker, in.read<ipc::Deferred>().ticket);
    case Up::done: return on_done(state, worker, in.read<ipc::Done>());
    case Up::cancel: return on_cancel(state, in.read<ipc::Cancel>().id);
    case Up::kill: return on_kill(state, in.read<ipc::Kill>().id);
    case Up::find: {
      const auto find = in.read<ipc::Find>();
      state.out.effects.emplace_back(
          FindName{std::string(find.name), std::string(find.class_name), worker.id, find.request});
      return;
    }
    case Up::ask: return on_ask(state, worker, in.read<ipc::Ask>());
  }
  ipc::Decoder::malformed();
}

}  // namespace rt::node
