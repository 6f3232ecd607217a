/// Who holds each object, and who is told when it has a value.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

void tell(State& state, Worker& worker, Object& object) {
  object.is_heard = true;
  ++worker.told;
  state.out.send(worker.id,
                 ipc::Ready{object.id, {object.fault, object.data.view()}, object.body() != nullptr});
}

void announce(State& state, Object& object) {
  // It was lost again before anyone heard, so they all go on waiting.
  if (!object.is_sealed) return want(state, object);
  for (const WorkerId id : std::exchange(object.watchers, {})) {
    Worker* worker = find_worker(state, id);
    if (worker == nullptr) continue;
    if (worker->role != Worker::Role::driver) worker->watching.erase(object.id);
    tell(state, *worker, object);
  }
  if (object.extras()) {
    answer_wanters(state, object);
    if (object.extras()->stream) serve_takers(state, object);
  }
  for (const WeakTask dependent : std::exchange(object.dependents, {})) {
    if (Task* task = dependent.get()) on_resolved(state, *task, &object);
  }
}

void release_extras(State& state, Object& object) {
  if (state.handles.contains(object.id)) state.handles.erase(object.id);
  if (object.actor() && object.actor()->host != &object) drop(state, object.actor()->host);
  if (object.reservation()) {
    for (Grant& grant : object.reservation()->grants) return_grant(state, grant);
    if (!object.reservation()->grants.empty()) std::erase(state.reservations, &object);
  }
  if (!object.extras() || !object.extras()->stream) return;
  for (Object* item : object.extras()->stream->items) release(state, *item);
  for (Object* taker : object.extras()->stream->takers) release(state, *taker);
}

/// An error that was dropped unread would otherwise vanish.
void report_if_unheard(State& state, const Object& object) {
  const std::string_view message = as_text(object.data.view());
  const bool is_jobs_own = object.fault == FaultKind::task_error ||
                           object.fault == FaultKind::worker_crashed ||
                           (object.actor() && object.actor()->has_failed_to_start);
  const bool is_users = state.owns(object.id) && object.id.serial >= serials_per_block;
  Job* job = is_jobs_own && is_users && !object.is_heard ? find_job(state, object.job) : nullptr;
  if (job != nullptr) notify(state, *job, fmt::format("nothing read this error: {}", first_line(message)));
}

void destroy(State& state, Object& object) {
  if (object.fault != FaultKind::none) report_if_unheard(state, object);
  state.objects.erase(object.id);
  if (!state.owns(object.id)) post(state, object.id.owner, letter::Return{object.id});
  if (object.actor() || object.reservation() || object.extras()) release_extras(state, object);
  for (Object* inner : object.rare->contained) release(state, *inner);
  if (object.is_sealed) unseal(state, object);
  if (object.storage()) free_storage(state, *object.storage());
  if (object.rare->lineage != nullptr) forget_lineage(state, object);
  state.object_pool.give_back(&object);
}

/// An actor or a reservation ends with its last handle. Ending may seal it, which brings it back here.
void on_unheld(State& state, Object& object) {
  const bool is_living_actor = object.actor() && object.actor()->role != Actor::Role::proxy &&
                               object.actor()->phase != Actor::Phase::dead;
  if (!is_living_actor && (!object.reservation() || object.reservation()->failure))
    return destroy(state, object);
  hold(object);
  if (is_living_actor) {
    end_actor(state, *object.actor(), {FaultKind::actor_died, "its last handle was dropped"},
              Ending::graceful);
  } else {
    end_reservation(state, object, {FaultKind::cancelled, "its last handle was dropped"});
  }
  release(state, object);
}

}  // namespace

Object* find_object(const State& state, ObjectId id) { return state.objects.get(id); }

Object& add_object(State& state, ObjectId id, JobId job) {
  Object*& entry = state.objects[id];
  if (entry != nullptr) throw Failure("it used an id twice");
  Object& object = *(entry = state.object_pool.take());
  object.id = id;
  object.job = job;
  object.holds = 1;
  return object;
}

Object& create_object(State& state, Worker& creator, ObjectId id) {
  if (!state.owns(id) || id.serial < serials_per_block) throw Failure("it made up an id");
  Object& object = add_object(state, id, creator.job->id);
  give_hold(creator, object);
  return object;
}

ObjectId mint_id(State& state) {
  if (++state.last_own_serial % serials_per_block == 0)
    state.last_own_serial = ++state.last_serial_block * serials_per_block + 1;
  return {state.config.owner, state.last_own_serial};
}

Object& create_own_object(State& state, JobId job) {
  ObjectId id = mint_id(state);
  while (state.objects.contains(id)) id = mint_id(state);
  return add_object(state, id, job);
}

Object& hold(State& state, ObjectId id) {
  if (Object* known = find_object(state, id)) return hold(*known);
  if (!state.owns(id)) return borrow(state, id, false);
  Object& lost = add_object(state, id, JobId{});
  seal(state, lost, FaultKind::object_lost,
       fmt::format("object {} does not exist on node {}: its ref was kept where rt could not count it",
                   to_string(id), state.config.name));
  return lost;
}

void release(State& state, Object& object) {
  // The last hold passes to the worklist, so that the object is on it once however often it is held again.
  if (object.holds == 1) return state.unheld.push_back(&object);
  if (--object.holds == object.lineage_holds && object.rare->lineage != nullptr) shed(state, object);
}

void drop(State& state, Object*& slot) {
  if (slot != nullptr) release(state, *std::exchange(slot, nullptr));
}

Object::Unusual& as_handle(State& state, Object& object) {
  state.handles[object.id] = &object;
  return object.rare.edit();
}

void give_hold(Worker& worker, Object& object) { ++worker.holds[object.id]; }

Object& held_by(const State& state, const Worker& worker, ObjectId id) {
  if (!worker.holds.contains(id)) throw Failure("it spoke of an object that it does not hold");
  return *find_object(state, id);
}

Object& take_value(State& state, JobId job, Worker& from, const ipc::Value& value, ipc::Ids contained) {
  Object& object = create_own_object(state, job);
  // The worker has the hold meanwhile, so that nothing leaks if the value is refused.
  give_hold(from, object);
  seal_with_value(state, &object, from, value, contained);
  from.holds.erase(object.id);
  return object;
}

void seal(State& state, Object& object, FaultKind fault, std::string_view message) {
  if (fault != FaultKind::none) object.data.assign(as_bytes(message));
  object.fault = fault;
  object.is_sealed = true;
  object.is_wanted = false;
  object.task = nullptr;
  state.store.inline_bytes += object.data.size() + limits::object_overhead_bytes;
  state.store.has_news_for_loads = true;
  if (object.watchers.size() + object.dependents.size() > 0 || object.extras())
    state.sealed.push_back(&hold(object));
}

void unseal(State& state, Object& object) {
  state.store.inline_bytes -= object.data.size() + limits::object_overhead_bytes;
  object.data.assign({});
  object.is_sealed = false;
  if (object.body() == nullptr) return;
  Object* body = std::exchange(object.rare.edit().body, nullptr);
  if (body != &object) release(state, *body);
}

void seal_with_value(State& state, Object* object, Worker& from, const ipc::Value& value,
                     ipc::Ids contained) {
  if (value.block) {
    const auto found = from.unsealed_blocks.find(value.block->offset);
    if (found == from.unsealed_blocks.end() || found->second != value.block->size ||
        value.fault != FaultKind::none) {
      throw Failure("it sealed a block that it was not given");
    }
    if (object == nullptr) return on_abandon(state, from, value.block->offset);
    from.unsealed_blocks.erase(found);
    Storage& storage = give_storage(*object, value.block->size);
    storage.offset = value.block->offset;
    storage.filled_bytes = storage.size;
    object->rare.edit().body = object;
    unpin(state, pin(state, *object));
  }
  if (object == nullptr) return;
  for (const ObjectId id : contained) object->rare.edit().contained.push_back(&hold(state, id));
  if (value.fault == FaultKind::none && !value.block) object->data.assign(value.data);
  seal(state, *object, value.fault, as_text(value.data));
}

void on_watch(State& state, Worker& worker, ObjectId id) {
  Object& object = held_by(state, worker, id);
  if (object.is_sealed) return tell(state, worker, object);
  object.watchers.push_back(worker.id);
  if (object.task == nullptr) want(state, object);
  if (worker.role == Worker::Role::driver) return;
  worker.watching.insert(id);
  mark_wanted(state, object);
}

void propagate(State& state) {
  while (!state.sealed.empty() || !state.unheld.empty() || !state.store.to_rebuild.empty()) {
    // By index, since announcing seals more.
    for (size_t i = 0; i < state.sealed.size(); ++i) {
      Object& object = *state.sealed[i];
      announce(state, object);
      release(state, object);
    }
    state.sealed.clear();
    for (Object* object : std::exchange(state.store.to_rebuild, {})) {
      rebuild(state, *object);
      release(state, *object);
    }
    while (!state.unheld.empty()) {
      Object& object = *state.unheld.back();
      state.unheld.pop_back();
      if (--object.holds == 0) on_unheld(state, object);
    }
  }
}

}  // namespace rt::node
