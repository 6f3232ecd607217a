/// Calls that yield items. The caller's node keeps the items, and skips those that a retry makes again.

#include "steps.hpp"

namespace rt::node {
namespace {

/// How far a producer may run ahead of its consumer.
constexpr uint64_t items_ahead = 16;

Stream& stream_of(Object& result) {
  std::optional<Stream>& stream = result.more().stream;
  return stream ? *stream : stream.emplace();
}

/// Takes over the caller's hold on the item.
void add_item(State& state, Object& result, uint64_t index, Object& item) {
  Stream& stream = stream_of(result);
  if (index != stream.produced) return release(state, item);
  ++stream.produced;
  stream.items.push_back(&item);
  serve_takers(state, result);
}

}  // namespace

uint64_t allowance_of(const Task& task) {
  if (task.guest()) return task.rare->allowance;
  const Extras* extras = task.result != nullptr ? task.result->extras() : nullptr;
  return items_ahead +
         (extras != nullptr && extras->stream ? extras->stream->produced - extras->stream->items.size() : 0);
}

void wake_yielder(State& state, Task& task) {
  if (task.rare->parked_yield == 0 || task.worker == nullptr) return;
  if (task.result == nullptr) {
    state.out.send(task.worker->id, ipc::Answer{std::exchange(task.rare.edit().parked_yield, 0),
                                                FaultKind::cancelled, "the stream was cancelled"});
  } else if (task.rare->yielded < allowance_of(task)) {
    state.out.send(task.worker->id, ipc::Answer{std::exchange(task.rare.edit().parked_yield, 0)});
  }
}

void on_yield(State& state, Worker& worker, const ipc::Yield& yield) {
  Task& task = sent_task(worker, yield.ticket);
  if (task.rare->parked_yield != 0 || task.kind == Task::Kind::constructor) ipc::Decoder::malformed();
  if (task.result == nullptr) {
    seal_with_value(state, nullptr, worker, yield.value, {});
  } else {
    Object& item = take_value(state, task.result->job, worker, yield.value, yield.contained);
    if (task.guest()) {
      letter::Enclosures enclosures;
      const letter::Value value = describe_value(item, enclosures);
      post(state, task.guest()->owner, letter::Item{task.guest()->errand, task.rare.edit().yielded++, value},
           enclosures);
      release(state, item);
    } else {
      add_item(state, *task.result, task.rare.edit().yielded++, item);
    }
  }
  task.rare.edit().parked_yield = yield.request;
  worker.stream_notice_at = state.now + explain_wait_after;
  wake_yielder(state, task);
}

void on_letter(State& state, Peer& from, const letter::Item& item) {
  const auto found = from.forwarded.find(item.errand);
  if (found == from.forwarded.end() || found->second->result == nullptr) return;
  Object& result = *found->second->result;
  Object& object = create_own_object(state, result.job);
  seal_as(state, object, item.value);
  add_item(state, result, item.index, object);
}

void on_next(State& state, Worker& worker, const ipc::Next& next) {
  if (!state.owns(next.stream)) throw Failure("it read a stream that is not its own");
  Object& result = held_by(state, worker, next.stream);
  Object& taker = hold(create_object(state, worker, next.id));
  stream_of(result).takers.push_back(&taker);
  if (worker.role != Worker::Role::driver) mark_wanted(state, result);
  serve_takers(state, result);
}

void serve_takers(State& state, Object& result) {
  Stream& stream = stream_of(result);
  const uint64_t items_before = stream.items.size();
  for (; !stream.takers.empty() && (!stream.items.empty() || result.is_sealed); stream.takers.pop_front()) {
    Object& taker = *stream.takers.front();
    if (stream.items.empty()) {
      const bool has_failed = result.fault != FaultKind::none;
      result.is_heard = true;
      seal(state, taker, has_failed ? result.fault : FaultKind::not_found,
           has_failed ? as_text(result.data.view()) : "the stream has ended");
    } else {
      letter::Enclosures unused;
      seal_as(state, taker, describe_value(*stream.items.front(), unused));
      release(state, *stream.items.front());
      stream.items.pop_front();
    }
    release(state, taker);
  }
  Task* task = result.task;
  if (task == nullptr || stream.items.size() == items_before) return;
  if (task->rare->executor == nullptr) return wake_yielder(state, *task);
  post(state, *task->rare->executor,
       letter::Steer{task->rare->errand, letter::Steer::To::allow, allowance_of(*task)});
}

}  // namespace rt::node
