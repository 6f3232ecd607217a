/// The store: who holds each object, what it takes up, and who is told when it has a value.

#include <fmt/core.h>

#include "base/text.hpp"
#include "state.hpp"

namespace rt::node {
namespace {

/// Long enough for releases that are on their way, and for tasks that are about to drop their arguments.
constexpr Duration wait_for_room = 2s;

Object& add_object(State& state, ObjectId id, JobId job) {
  const auto [entry, is_new] = state.objects.try_emplace(id, nullptr);
  if (!is_new) throw Failure("it used an id twice");
  Object& object = *(entry.value() = state.object_pool.take());
  object.id = id;
  object.job = job;
  object.holds = 1;
  return object;
}

void tell(State& state, Worker& worker, const Object& object) {
  ++worker.told;
  state.out.send(worker.id, ipc::Ready{object.id, object.value()});
}

void announce(State& state, Object& object) {
  for (const WorkerId id : object.watchers) {
    Worker* worker = find_worker(state, id);
    if (worker == nullptr) continue;
    if (worker->role != Worker::Role::driver) worker->watching.erase(object.id);
    tell(state, *worker, object);
  }
  for (const auto [task, sequence] : object.dependents) {
    if (task->sequence == sequence) on_resolved(state, *task, &object);
  }
  object.watchers.clear();
  object.dependents.clear();
}

void destroy(State& state, Object& object) {
  state.objects.erase(object.id);
  if (object.reservation) {
    for (Grant& grant : object.reservation->grants) return_grant(state, grant);
    std::erase(state.reservations, &object);
  }
  for (Object* inner : object.contained) release(state, *inner);
  if (object.block) state.arena.free(object.block->offset, object.block->size);
  if (object.is_sealed) state.inline_bytes -= object.data.size() + limits::object_overhead_bytes;
  state.object_pool.give_back(&object);
}

/// An actor or a waiting reservation ends with its last handle. Ending seals it, which brings it back here.
void on_unheld(State& state, Object& object) {
  if (object.actor && object.actor->phase != Actor::Phase::dead) {
    end_actor(state, *hold(object).actor, {FaultKind::actor_died, "its last handle was dropped"},
              Ending::graceful);
    release(state, object);
  } else if (object.task != nullptr) {
    fail(state, *hold(object).task, FaultKind::cancelled, "its last handle was dropped");
    release(state, object);
  } else {
    destroy(state, object);
  }
}

bool try_allocate(State& state, Worker& worker, const ipc::Allocate& request) {
  const uint64_t cost = Allocator::footprint(request.size) + limits::object_overhead_bytes;
  if (store_free_bytes(state) < static_cast<int64_t>(cost)) return false;
  const std::optional<uint64_t> offset = state.arena.allocate(request.size);
  if (!offset) return false;
  worker.unsealed_blocks[*offset] = request.size;
  state.out.send(worker.id, ipc::Answer{.request = request.request, .number = *offset});
  return true;
}

void refuse_allocation(State& state, WorkerId worker, const ipc::Allocate& request) {
  const uint64_t capacity = state.config.store_bytes;
  const std::string message = fmt::format(
      "the object store of node {} has no room for a value of {}: {} of {} is in use\n"
      "  drop refs that are no longer needed, or raise --object-store-memory",
      state.config.name, format_bytes(request.size), format_bytes(capacity - store_free_bytes(state)),
      format_bytes(capacity));
  state.out.send(worker, ipc::Answer{request.request, FaultKind::out_of_memory, message});
}

}  // namespace

Object* find_object(const State& state, ObjectId id) {
  const auto found = state.objects.find(id);
  return found == state.objects.end() ? nullptr : found->second;
}

Object& create_object(State& state, Worker& creator, ObjectId id) {
  Object& object = add_object(state, id, creator.job->id);
  give_hold(creator, object);
  return object;
}

Object& hold(State& state, ObjectId id) {
  if (Object* known = find_object(state, id)) return hold(*known);
  Object& lost = add_object(state, id, JobId{});
  seal(state, lost, FaultKind::object_lost,
       fmt::format("object {} does not exist on node {}: its ref was kept where rt could not count it",
                   to_string(id), state.config.name));
  return lost;
}

void release(State& state, Object& object) {
  // The last hold passes to the worklist, so that the object is on it once however often it is held again.
  if (object.holds == 1) return state.unheld.push_back(&object);
  --object.holds;
}

void give_hold(Worker& worker, Object& object) {
  ++worker.holds.try_emplace(object.id, Worker::Held{&object, 0}).first.value().count;
}

void seal(State& state, Object& object, FaultKind fault, std::string_view message) {
  if (fault != FaultKind::none) object.data.assign(as_bytes(message));
  object.fault = fault;
  object.is_sealed = true;
  object.task = nullptr;
  state.inline_bytes += object.data.size() + limits::object_overhead_bytes;
  if (object.watchers.size() + object.dependents.size() > 0) state.sealed.push_back(&hold(object));
}

void seal_with_value(State& state, Object* object, Worker& from, const ipc::Value& value,
                     ipc::Ids contained) {
  if (value.block) {
    const auto found = from.unsealed_blocks.find(value.block->offset);
    if (found == from.unsealed_blocks.end() || found->second != value.block->size) {
      throw Failure("it sealed a block that it was not given");
    }
    if (object == nullptr) return on_abandon(state, from, value.block->offset);
    from.unsealed_blocks.erase(found);
  }
  if (object == nullptr) return;
  for (const ObjectId id : contained) object->contained.push_back(&hold(state, id));
  object->block = value.block;
  if (value.fault == FaultKind::none) object->data.assign(value.data);
  seal(state, *object, value.fault, as_text(value.data));
}

void on_watch(State& state, Worker& worker, ObjectId id) {
  const auto held = worker.holds.find(id);
  if (held == worker.holds.end()) throw Failure("it asked for an object that it does not hold");
  Object& object = *held->second.object;
  if (object.is_sealed) return tell(state, worker, object);
  object.watchers.push_back(worker.id);
  if (worker.role == Worker::Role::driver) return;
  worker.watching.insert(id);
  mark_wanted(state, object);
}

void on_allocate(State& state, Worker& worker, const ipc::Allocate& request) {
  if (request.size > state.config.store_bytes) return refuse_allocation(state, worker.id, request);
  // What the worker released just before may be what makes room.
  propagate(state);
  if (!try_allocate(state, worker, request))
    state.waiting_allocations.push_back({worker.id, request, state.now + wait_for_room});
}

void on_abandon(State& state, Worker& worker, uint64_t offset) {
  const auto block = worker.unsealed_blocks.extract(offset);
  if (block.empty()) throw Failure("it gave back a block that it was not given");
  state.arena.free(offset, block.mapped());
}

void retry_allocations(State& state) {
  std::erase_if(state.waiting_allocations, [&](const State::WaitingAllocation& waiting) {
    Worker* worker = find_worker(state, waiting.worker);
    if (worker == nullptr || try_allocate(state, *worker, waiting.request)) return true;
    if (state.now < waiting.deadline) return false;
    refuse_allocation(state, waiting.worker, waiting.request);
    return true;
  });
}

void propagate(State& state) {
  while (!state.sealed.empty() || !state.unheld.empty()) {
    // By index, since announcing seals more.
    for (size_t i = 0; i < state.sealed.size(); ++i) {  // NOLINT(modernize-loop-convert)
      Object& object = *state.sealed[i];
      announce(state, object);
      release(state, object);
    }
    state.sealed.clear();
    while (!state.unheld.empty()) {
      Object& object = *state.unheld.back();
      state.unheld.pop_back();
      if (--object.holds == 0) on_unheld(state, object);
    }
  }
}

int64_t store_free_bytes(const State& state) {
  return static_cast<int64_t>(state.config.store_bytes - state.arena.used_bytes() - state.inline_bytes);
}

}  // namespace rt::node
