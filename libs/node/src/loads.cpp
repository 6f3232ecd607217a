/// Gets stored values into the arena for those who are about to read them: from disk, from another node, or
/// by having them made again.
///
/// One load at a time gathers its blocks. If several did, each could pin half of what it needs and all wait
/// for room.

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

constexpr size_t transfers_at_once = 8;

std::vector<Object*> inputs_of(const Task& task) {
  std::vector<Object*> inputs(task.dependencies.begin(), task.dependencies.end());
  if (task.kind == Task::Kind::constructor && task.actor->saved != nullptr)
    inputs.push_back(task.actor->saved);
  return inputs;
}

bool is_at_hand(const Object& object) {
  return object.is_sealed && object.fault == FaultKind::none &&
         (object.body() == nullptr || object.body()->storage()->is_resident());
}

void unpin_all(State& state, Load& load) {
  for (Object* body : std::exchange(load.pinned, {})) unpin(state, *body);
}

struct Outcome {
  enum class Is : uint8_t { ready, on_its_way, unsealed, failed } is = Is::ready;
  Fault fault;
  /// Set if the fault is that object's own.
  const Object* culprit = nullptr;
};

Outcome advance(State& state, Load& load, const std::vector<Object*>& objects, bool& may_gather) {
  bool has_unsealed = false;
  for (Object* object : objects) {
    if (object->is_sealed && object->body() != nullptr && is_lost(state, *object->body()))
      recover(state, *object);
    if (object->fault != FaultKind::none)
      return {Outcome::Is::failed, {object->fault, std::string(as_text(object->data.view()))}, object};
    if (!object->is_sealed) want(state, *object);
    has_unsealed |= !object->is_sealed;
  }
  if (has_unsealed) return unpin_all(state, load), Outcome{Outcome::Is::unsealed};
  if (std::ranges::all_of(objects, [](const Object* object) { return is_at_hand(*object); })) return {};
  if (load.pinned.empty() && (!may_gather || state.store.transfers >= transfers_at_once))
    return {Outcome::Is::on_its_way};

  const std::vector<Object*> before = std::exchange(load.pinned, {});
  for (Object* object : objects) {
    if (object->body() != nullptr) load.pinned.push_back(&pin(state, *object->body()));
  }
  for (Object* body : before) unpin(state, *body);
  for (Object* body : load.pinned) {
    if (!body->storage()->failure) bring_in(state, *body);
    if (body->storage()->failure && !is_lost(state, *body))
      return {Outcome::Is::failed, body->storage()->failure};
    may_gather &= body->storage()->offset.has_value();
  }
  return {Outcome::Is::on_its_way};
}

/// Each of these returns true when its load is over.
bool advance_task(State& state, Load& load, bool& may_gather) {
  Worker* worker = find_worker(state, load.worker);
  if (worker == nullptr || worker->loading == nullptr || worker->loading->sequence != load.request)
    return true;
  Task& task = *worker->loading;
  // Calls that come back from a recall must go out again before this one.
  if (worker->recalls_pending > 0 && task.kind == Task::Kind::method) return false;
  const Outcome outcome = advance(state, load, inputs_of(task), may_gather);
  if (outcome.is == Outcome::Is::on_its_way ||
      (outcome.is == Outcome::Is::unsealed && task.kind != Task::Kind::function))
    return false;

  if (outcome.is == Outcome::Is::ready) {
    worker->loading = nullptr;
    send_task(state, *worker, task);
    if (worker->actor != nullptr) send_calls(state, *worker->actor);
  } else if (outcome.is == Outcome::Is::unsealed) {
    // Whatever makes the argument again may need these very resources.
    take_from_worker(state, task);
    end_lease_if_done(state, *worker);
    task.unresolved = 1;
    await_arguments(state, task);
  } else if (task.kind == Task::Kind::constructor) {
    on_constructed(state, *task.actor, outcome.fault);
  } else {
    outcome.culprit != nullptr ? inherit_failure(state, task, *outcome.culprit)
                               : fail(state, task, outcome.fault.kind, outcome.fault.message);
  }
  return true;
}

bool advance_pin(State& state, Load& load, bool& may_gather) {
  Worker* worker = find_worker(state, load.worker);
  if (worker == nullptr) return true;
  const Outcome outcome = advance(state, load, {load.object}, may_gather);
  if (outcome.is == Outcome::Is::on_its_way || outcome.is == Outcome::Is::unsealed) return false;
  ipc::Answer answer{load.request, outcome.fault.kind, outcome.fault.message};
  Object* body = outcome.fault ? nullptr : load.object->body();
  if (body != nullptr) answer.block = pin(state, *body).storage()->block();
  if (body == nullptr && !outcome.fault) answer.message = as_text(load.object->data.view());
  worker->pins.emplace(load.request, body);
  state.out.send(worker->id, answer);
  return true;
}

bool advance_keeping(State& state, Load& load, bool& may_gather) {
  Object& object = *load.object;
  const bool is_abroad = object.body() != nullptr && !state.owns(object.body()->id);
  const Outcome outcome =
      is_abroad ? advance(state, load, {&object}, may_gather) : Outcome{Outcome::Is::unsealed};
  if (outcome.is == Outcome::Is::on_its_way) return false;
  if (outcome.is == Outcome::Is::ready) adopt(state, *object.body());
  load.then(state, object);
  return true;
}

void end_load(State& state, std::list<Load>::iterator load) {
  unpin_all(state, *load);
  drop(state, load->object);
  state.store.loads.erase(load);
}

void add_load(State& state, Load load) {
  state.store.loads.push_back(std::move(load));
  state.store.has_news_for_loads = true;
}

}  // namespace

bool has_arguments_at_hand(const Task& task) {
  const Object* saved = task.kind == Task::Kind::constructor ? task.actor->saved : nullptr;
  return std::ranges::all_of(task.dependencies, [](const Object* each) { return is_at_hand(*each); }) &&
         (saved == nullptr || is_at_hand(*saved));
}

bool has_stored_arguments(const Task& task) {
  return std::ranges::any_of(task.dependencies,
                             [](const Object* each) { return each->body() != nullptr || !each->is_sealed; });
}

void deliver(State& state, Worker& worker, Task& task) {
  if (has_arguments_at_hand(task)) return send_task(state, worker, task);
  task.phase = Task::Phase::loading;
  task.worker = &worker;
  worker.loading = &task;
  std::erase_if(state.store.loads, [&](Load& earlier) {
    const bool is_stale = earlier.purpose == Load::For::task && earlier.worker == worker.id;
    if (is_stale) unpin_all(state, earlier);
    return is_stale;
  });
  add_load(state, {.purpose = Load::For::task, .worker = worker.id, .request = task.sequence});
}

void on_pin(State& state, Worker& worker, const ipc::Pin& request) {
  add_load(state, {.purpose = Load::For::pin,
                   .worker = worker.id,
                   .request = request.request,
                   .object = &hold(held_by(state, worker, request.id))});
}

void on_unpin(State& state, Worker& worker, ipc::RequestId request) {
  for (auto load = state.store.loads.begin(); load != state.store.loads.end(); ++load) {
    if (load->purpose != Load::For::pin || load->worker != worker.id || load->request != request) continue;
    state.store.has_news_for_loads = true;
    return end_load(state, load);
  }
  const auto found = worker.pins.find(request);
  if (found == worker.pins.end()) throw Failure("it unpinned an object that it had not pinned");
  if (found->second != nullptr) unpin(state, *found->second);
  worker.pins.erase(found);
}

void keep_here(State& state, Object& object, std::function<void(State&, Object&)> then) {
  add_load(state, {.purpose = Load::For::keeping, .object = &hold(object), .then = std::move(then)});
}

void advance_loads(State& state) {
  Store& store = state.store;
  store.has_news_for_loads = false;
  // Acting on one load may add or end others, so this pass works on a list of its own.
  std::list<Load> round = std::exchange(store.loads, {});
  const std::vector<Object*> failed = std::exchange(store.failed_bodies, {});
  bool may_gather = std::ranges::all_of(round, [](const Load& load) {
    return std::ranges::none_of(load.pinned, [](const Object* body) { return body->storage()->awaits_room; });
  });
  std::erase_if(round, [&](Load& load) {
    const bool is_over = load.purpose == Load::For::task  ? advance_task(state, load, may_gather)
                         : load.purpose == Load::For::pin ? advance_pin(state, load, may_gather)
                                                          : advance_keeping(state, load, may_gather);
    if (!is_over) return false;
    unpin_all(state, load);
    drop(state, load.object);
    store.has_news_for_loads = true;
    return true;
  });
  store.loads.splice(store.loads.begin(), round);
  for (Object* body : failed) {
    if (!body->storage()->is_gone) body->storage()->failure = {};
    release(state, *body);
  }
}

}  // namespace rt::node
