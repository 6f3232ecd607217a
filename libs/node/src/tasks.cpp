/// A task's life: submitted, resolved, and finished, failed or tried again.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

constexpr int32_t default_task_retries = 3;

void attach_options(State& state, Task& task, const ipc::CallOptions& options) {
  if (options.reservation) task.anchor = &hold(state, options.reservation);
  Need& need = begin_need(state, task, Need::For::functions);
  need.bundles.push_back(options.bundle);
  need.strategy = options.spread ? Strategy::spread : Strategy::pack;
  need.labels = options.labels;
  need.reserved_bundle = options.reserved_bundle;
  attach_demand(state, task, need);
}

void attach_plain_demand(State& state, Task& task) {
  Demand*& plain = task.job->plain_demand;
  if (plain == nullptr) {
    attach_options(state, task, {.bundle = {.cpus = one_unit}});
    plain = task.demand;
  }
  ++(task.demand = plain)->users;
}

/// A placed task fails at once if its reservation has, or is too small: a reservation never grows.
bool fails_by_its_placement(State& state, Task& task) {
  const Object& reservation = *task.demand->reservation;
  if (reservation.fault != FaultKind::none) return inherit_failure(state, task, reservation), true;
  const bool is_other_thing = state.owns(reservation.id) && !reservation.reservation();
  const std::string flaw =
      is_other_thing ? "its placement is not a reservation" : placement_flaw(*task.demand);
  if (!flaw.empty()) fail(state, task, FaultKind::unschedulable, impossibility_message(task, flaw));
  return !flaw.empty();
}

}  // namespace

Stint stint_of(const State& state, Duration age, Duration run_time, int pid, NodeId node) {
  constexpr Duration longest = 24h * 365;
  return {state.now - std::clamp(age, -longest, longest), std::clamp(run_time, Duration::zero(), longest),
          pid, node};
}

void conclude(State& state, Task& task, const Stint& stint) {
  Object& result = *std::exchange(task.result, nullptr);
  if (!task.guest()) {
    remember(state, task, result, stint);
    return release(state, result);
  }
  // Not `peer_of`, which hides an owner whose death is being dealt with.
  if (const auto owner = state.cluster.peers.find(task.guest()->owner); owner != state.cluster.peers.end())
    owner->second.guests.erase(task.guest()->errand);
  Actor* actor = task.actor;
  if (actor != nullptr && actor->role == Actor::Role::hosted && actor->phase != Actor::Phase::dead &&
      actor->confirmed_saves < actor->saves) {
    return actor->unconfirmed.push_back({actor->saves, *task.guest(), &result, stint});
  }
  send_finished(state, *task.guest(), result, stint);
  release(state, result);
}

void inherit_failure(State& state, Task& task, const Object& cause) {
  find_object(state, cause.id)->is_heard = true;
  std::string message(as_text(cause.data.view()));
  // A long chain of dependents must not make a long message.
  if (!cause.is_inherited)
    message = fmt::format("{} lacks what it depends on: {}", describe_request(task), message);
  if (task.result != nullptr) task.result->is_inherited = true;
  fail(state, task, cause.fault, message);
}

void note_run_time(Function& function, Duration run_time) {
  Duration& usual = function.usual_run_time;
  run_time = std::clamp<Duration>(run_time, Duration::zero(), 1s);
  usual = usual == Duration::max() ? run_time : usual + (run_time - usual) / 4;
}

Function& function_of(State& state, ipc::FunctionKey key) {
  const auto found = state.functions.find(key);
  if (found == state.functions.end()) throw Failure("it called a function that it never defined");
  return *found->second;
}

void define_function(State& state, ipc::FunctionKey key, uint64_t signature, std::string_view name) {
  if (!state.functions.contains(key))
    state.functions.emplace(key, std::make_unique<Function>(Function{key, signature, std::string(name)}));
}

Task& new_task(State& state, Task::Kind kind, Job* job, Function* function) {
  Task& task = *state.task_pool.take();
  task.sequence = ++state.last_sequence;
  task.kind = kind;
  task.job = job;
  task.function = function;
  // The one who makes the task resolves this when it is complete.
  task.unresolved = 1;
  return task;
}

Level level_below(const Worker& submitter, int32_t priority) {
  return {submitter.job->spec.priority, priority,
          submitter.sent.empty() ? 0 : submitter.sent.front()->level.depth + 1};
}

void take_arguments(State& state, Task& task, const ipc::Arguments& arguments) {
  task.arguments.assign(arguments.data);
  task.arguments_are_stored = arguments.stored_bytes > 0 && !arguments.dependencies.empty();
  for (const ObjectId id : arguments.dependencies) task.dependencies.push_back(&hold(state, id));
  for (const ObjectId id : arguments.contained) task.rare.edit().contained.push_back(&hold(state, id));
}

void await_object(State& state, Task& task, Object& object) {
  if (!object.is_sealed && object.task == nullptr) want(state, object);
  if (object.is_sealed) return;
  ++task.unresolved;
  object.dependents.push_back(task.weak());
}

void await_arguments(State& state, Task& task) {
  for (Object* dependency : task.dependencies) await_object(state, task, *dependency);
  on_resolved(state, task, nullptr);
}

void on_resolved(State& state, Task& task, const Object* object) {
  if (object != nullptr && object->fault != FaultKind::none) return inherit_failure(state, task, *object);
  if (object == nullptr) {
    for (const Object* each : task.dependencies) {
      if (each->fault != FaultKind::none) return inherit_failure(state, task, *each);
    }
  }
  if (task.demand != nullptr && task.demand->reservation != nullptr && fails_by_its_placement(state, task))
    return;
  if (--task.unresolved > 0) return;
  if (object != nullptr) task.last_resolved = static_cast<uint32_t>(IdHash()(object->id));
  if (task.kind == Task::Kind::method) return advance_calls(state, *task.actor, task.caller);
  task.queued_at = state.now;
  if (task.guest()) {
    state.cluster.fresh_guests.push_back(task.weak());
  } else if (task.kind == Task::Kind::function && task.dependencies.size() > 0 &&
             follow_arguments(state, task)) {
    return;
  }
  state.queue.add(task, Queue::At::back);
}

void on_submit(State& state, Worker& worker, const ipc::Submit& submit) {
  Function& function = function_of(state, submit.function);
  const std::optional<ipc::CallOptions>& options = submit.options;
  if (options && !options->bundle.flaw().empty()) ipc::Decoder::malformed();
  Object& result = hold(create_object(state, worker, submit.id));
  Task& task =
      new_task(state, submit.actor ? Task::Kind::method : Task::Kind::function, worker.job, &function);
  task.result = &result;
  result.task = &task;
  task.submitter = &worker;
  task.caller = uint64_t{number(state.config.owner.node)} << 32 | number(worker.id);
  task.level = level_below(worker, options ? options->priority : 0);
  task.charge = submit.arguments.charge();
  worker.submitted.push_back(&task);
  ++tally_of(state, task).counts.submitted;

  task.has_own_retries = !submit.actor || (options && options->retries);
  task.retries = options && options->retries ? *options->retries : default_task_retries;
  if (options && (!options->name.empty() || options->timeout > Duration::zero())) {
    task.rare.edit().custom_name = options->name;
    task.rare.edit().timeout = std::max(options->timeout, Duration::zero());
  }
  take_arguments(state, task, submit.arguments);
  if (submit.actor) {
    task.anchor = &hold(state, submit.actor);
    return admit_call(state, task);
  }
  options ? attach_options(state, task, *options) : attach_plain_demand(state, task);
  await_arguments(state, task);
}

void on_started(State& state, Worker& worker, ipc::Ticket ticket) {
  Task& task = sent_task(worker, ticket);
  if (task.rare->deadline != never || task.rare->timeout == Duration::zero()) ipc::Decoder::malformed();
  task.rare.edit().deadline = state.now + std::min<Duration>(task.rare->timeout, 24h * 365 * 50);
  state.timeouts.emplace(task.rare->deadline, task.sequence, &task);
}

void on_done(State& state, Worker& worker, const ipc::Done& done) {
  Task& task = sent_task(worker, done.ticket);
  seal_with_value(state, task.result, worker, done.value, done.contained);
  if (task.result != nullptr)
    conclude(state, task,
             stint_of(state, state.now - std::max(done.began, Instant{}), done.run_time, worker.pid));
  if (task.kind == Task::Kind::constructor && task.actor->keeps_arguments) {
    // The actor goes on reading them in place.
    for (Object* body : std::exchange(task.rare.edit().pinned, {})) worker.pins.emplace(0, body);
    for (Object* argument : task.dependencies) give_hold(worker, hold(*argument));
  }
  take_from_worker(state, task);
  if (task.kind == Task::Kind::constructor) {
    return on_constructed(state, *task.actor, {done.value.fault, std::string(as_text(done.value.data))});
  }
  if (task.kind == Task::Kind::function) note_run_time(*task.function, done.run_time);
  worker.is_brisk = true;
  discard(state, task);
  worker.actor != nullptr ? send_calls(state, *worker.actor) : end_lease_if_done(state, worker);
}

void on_cancel(State& state, ObjectId id) {
  if (!state.owns(id)) return post(state, id.owner, letter::Stop{id, false});
  const Object* object = find_object(state, id);
  if (object == nullptr || object->task == nullptr || object->task->is_rebuild) return;
  fail(state, *object->task, FaultKind::cancelled, describe_request(*object->task) + " was cancelled");
}

void fail_overdue_tasks(State& state) {
  while (!state.timeouts.empty() && std::get<Instant>(*state.timeouts.begin()) <= state.now) {
    Task& task = *std::get<Task*>(*state.timeouts.begin());
    state.timeouts.erase(state.timeouts.begin());
    task.rare.edit().deadline = never;
    fail(state, task, FaultKind::timeout,
         fmt::format("`{}` ran past its timeout of {} on node {} (pid {})", task.name(),
                     format_duration(task.rare->timeout), state.config.name, task.worker->pid));
  }
}

void fail(State& state, Task& task, FaultKind kind, std::string_view message) {
  if (task.kind == Task::Kind::reservation)
    return end_reservation(state, *task.rare->subject, {kind, std::string(message)});
  if (task.kind == Task::Kind::gang) {
    // Ending one member of a gang that has not started ends them all, and the request with them.
    Actor* member =
        *std::ranges::find_if(task.rare->gang->members, [](const Actor* each) { return each != nullptr; });
    return end_actor(state, *member, {kind, std::string(message)}, Ending::abrupt);
  }
  const bool is_news = task.result != nullptr;
  if (is_news) {
    seal(state, *task.result, kind, message);
    conclude(state, task, stint_so_far(state, task));
  }
  if (task.rare->executor != nullptr) {
    if (is_news)
      post(state, *task.rare->executor, letter::Steer{task.rare->errand, letter::Steer::To::withdraw});
    return;
  }
  if (task.phase == Task::Phase::loading) {
    Worker& worker = *task.worker;
    take_from_worker(state, task);
    discard(state, task);
    return worker.actor != nullptr ? send_calls(state, *worker.actor) : end_lease_if_done(state, worker);
  }
  if (task.worker != nullptr) {
    // A member of an elastic group exists for this one call.
    if (Actor* actor = task.worker->actor; is_news && actor != nullptr && actor->setup.least != 0)
      return end_actor(state, *actor, {FaultKind::actor_died, std::string(message)}, Ending::abrupt);
    wake_yielder(state, task);
    if (is_news && task.kind == Task::Kind::method)
      state.out.send(task.worker->id, ipc::Unwanted{task.ticket});
    // Whether it has begun, and so whether its worker must be killed, is known after the recall.
    if (is_news && task.phase == Task::Phase::sent) recall(state, *task.worker);
    return;
  }
  if (task.kind == Task::Kind::method) {
    withdraw_call(state, task);
  } else if (task.phase == Task::Phase::queued) {
    state.queue.remove(task);
  }
  discard(state, task);
}

bool spend_retry(State& state, Task& task) {
  if (task.result == nullptr || task.retries == 0) return false;
  if (task.retries > 0) --task.retries;
  ++task.attempt;
  if (!task.guest()) ++tally_of(state, task).counts.retried;
  return true;
}

void retry_or_fail(State& state, Task& task, FaultKind kind, const std::string& death) {
  if (spend_retry(state, task)) {
    if (task.attempt == 1 || kind == FaultKind::out_of_memory) {
      notify(state, *task.job, fmt::format("`{}` {}; running it again", task.name(), first_line(death)));
    }
    return requeue(state, task);
  }
  if (task.guest()) {
    // Its owner has the retries, and words the error.
    task.guest()->verdict = Verdict::crashed;
    return fail(state, task, kind, death);
  }
  const std::string attempts = task.attempt > 0 ? fmt::format("after {} attempts, ", task.attempt + 1) : "";
  fail(state, task, kind, fmt::format("{}`{}` {}", attempts, task.name(), death));
}

void requeue(State& state, Task& task) {
  if (task.result == nullptr) return discard(state, task);
  if (task.kind == Task::Kind::function) return state.queue.add(task, Queue::At::front);
  if (task.actor->phase == Actor::Phase::dead)
    return fail_loose_call(state, task, Fault(task.actor->death), "did not run");
  task.phase = Task::Phase::queued;
  task.actor->ready.push_front(&task);
}

void settle_account(State& state, Task& task) {
  Worker* submitter = std::exchange(task.submitter, nullptr);
  if (submitter == nullptr) return;
  submitter->submitted.remove(&task);
  submitter->unreturned_credit += task.charge;
  if (submitter->unreturned_credit < state.config.submit_budget_bytes / 8) return;
  ++submitter->told;
  state.out.send(submitter->id, ipc::Credit{std::exchange(submitter->unreturned_credit, 0)});
}

void discard(State& state, Task& task) {
  for (Object* object : task.dependencies) release(state, *object);
  for (Object* object : task.rare->contained) release(state, *object);
  drop(state, task.anchor);
  if (task.demand != nullptr) --task.demand->users;
  settle_account(state, task);
  state.task_pool.give_back(&task);
}

}  // namespace rt::node
