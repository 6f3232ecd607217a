/// Reads a worker's message, or a peer's letter, and hands it to the step that it calls for.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {
namespace {

void on_put(State& state, Worker& worker, const ipc::Put& put) {
  seal_with_value(state, &create_object(state, worker, put.id), worker, put.value, put.contained);
}

void on_release(State& state, Worker& worker, ObjectId id) {
  release(state, held_by(state, worker, id));
  if (--worker.holds[id] > 0) return;
  worker.holds.erase(id);
  if (!worker.watching.empty()) worker.watching.erase(id);
}

void on_ask(State& state, const Worker& worker, const ipc::Ask& ask) {
  // The answer vouches for all earlier messages, and so for what they set off.
  propagate(state);
  if (ask.what == ipc::Ask::For::future_nodes) return answer_future_nodes(state, worker, ask.request);
  if (ask.what == ipc::Ask::For::nodes) return answer_nodes(state, worker, ask.request);
  ipc::Answer answer{.request = ask.request};
  if (ask.what == ipc::Ask::For::serials) answer.number = ++state.last_serial_block * serials_per_block;
  state.out.send(worker.id, answer);
}

/// The destructors of a job that has ended may still run, but can start nothing.
void refuse_work(State& state, Worker& worker, ObjectId id, ipc::RequestId request) {
  const std::string message = fmt::format("job {} has ended", number(worker.job->id));
  seal(state, create_object(state, worker, id), FaultKind::cancelled, message);
  if (request != 0) state.out.send(worker.id, ipc::Answer{request, FaultKind::cancelled, message});
}

}  // namespace

void handle_letter(State& state, Peer& from, const letter::Letter& letter) {
  std::visit(
      [&]<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, letter::Define>) {
          define_function(state, each.function, each.signature, each.name);
        } else if constexpr (std::is_same_v<Kind, letter::Stop>) {
          if (state.owns(each.id)) each.is_kill ? on_kill(state, each.id) : on_cancel(state, each.id);
        } else {
          on_letter(state, from, each);
        }
      },
      letter);
}

void handle_message(State& state, Worker& worker, Bytes message) {
  using ipc::Up;
  ipc::Decoder in(message);
  const bool has_ended = worker.job->outcome.has_value();
  switch (in.tag<Up>()) {
    case Up::define: {
      const auto define = in.read<ipc::Define>();
      return define_function(state, define.function, define.signature, define.name);
    }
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
      return has_ended ? refuse_work(state, worker, reserve.id, reserve.request)
                       : on_reserve(state, worker, reserve);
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
    case Up::find: return on_find(state, worker, in.read<ipc::Find>());
    case Up::sign: return on_sign(state, worker, in.read<ipc::Sign>());
    case Up::pin: return on_pin(state, worker, in.read<ipc::Pin>());
    case Up::unpin: return on_unpin(state, worker, in.read<ipc::Unpin>().request);
    case Up::saved: return on_saved(state, worker, in.read<ipc::Saved>());
    case Up::yield: return on_yield(state, worker, in.read<ipc::Yield>());
    case Up::next: return on_next(state, worker, in.read<ipc::Next>());
    case Up::publish:
      return publish(
          state, *worker.job,
          {worker.job->id, state.config.owner.node, worker.pid, std::string(in.read<ipc::Publish>().record)});
    case Up::ask: return on_ask(state, worker, in.read<ipc::Ask>());
  }
  ipc::Decoder::malformed();
}

}  // namespace rt::node
