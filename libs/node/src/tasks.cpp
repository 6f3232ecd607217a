/// A task's life: submitted, resolved, and finished, failed or tried again.

#include <fmt/core.h>

#include "base/text.hpp"
#include "state.hpp"

namespace rt::node {
namespace {

constexpr int32_t default_task_retries = 3;

/// Records the outcome that was just sealed, and lets go of the result.
void conclude(State& state, Task& task, Duration run_time) {
  Object& result = *std::exchange(task.result, nullptr);
  if (task.kind == Task::Kind::reservation) return;
  const bool has_failed = result.fault != FaultKind::none;
  ++(has_failed ? task.job->counts.failed : task.job->counts.finished);
  PastTask& past = (has_failed ? state.failed_tasks : state.finished_tasks).next();
  past.id = result.id;
  past.job = task.job->id;
  past.function = task.function;
  if (!past.custom_name.empty() || !task.custom_name.empty()) past.custom_name = task.custom_name;
  past.pid = task.worker != nullptr ? task.worker->pid : 0;
  past.attempt = task.attempt;
  past.run_time = run_time;
  if (has_failed) past.error = first_line(as_text(result.data.view()));
  release(state, result);
}

void inherit_failure(State& state, Task& task, const Object& cause) {
  std::string message(as_text(cause.data.view()));
  // A long chain of dependents must not make a long message.
  if (!cause.is_inherited)
    message = fmt::format("{} lacks what it depends on: {}", describe_request(task), message);
  if (task.result != nullptr) task.result->is_inherited = true;
  fail(state, task, cause.fault, message);
}

void return_credit(State& state, Worker& submitter, uint64_t bytes) {
  submitter.unreturned_credit += bytes;
  if (submitter.unreturned_credit < state.config.submit_budget_bytes / 8) return;
  ++submitter.told;
  state.out.send(submitter.id, ipc::Credit{std::exchange(submitter.unreturned_credit, 0)});
}

void note_run_time(Function& function, Duration run_time) {
  Duration& usual = function.usual_run_time;
  run_time = std::clamp<Duration>(run_time, Duration::zero(), 1s);
  usual = usual == Duration::max() ? run_time : usual + (run_time - usual) / 4;
}

void apply_options(Task& task, const ipc::CallOptions& options) {
  task.custom_name = options.name;
  task.retries = options.retries.value_or(task.retries);
  task.level.priority = options.priority;
  if (options.timeout > Duration::zero()) task.timeout = options.timeout;
}

void direct_at_actor(State& state, Task& call, ObjectId actor) {
  Object& handle = hold(state, actor);
  call.kept.push_back(&handle);
  call.actor = handle.actor.get();
  if (call.actor == nullptr) return;
  call.retries = call.actor->call_retries;
  call.timeout = call.actor->call_timeout;
}

}  // namespace

Function& function_of(State& state, ipc::FunctionKey key) {
  const auto found = state.functions.find(key);
  if (found == state.functions.end()) throw Failure("it called a function that it never defined");
  return *found->second;
}

Task& new_task(State& state, Task::Kind kind, Worker& submitter, Function* function) {
  Task& task = *state.task_pool.take();
  task.sequence = ++state.last_sequence;
  task.kind = kind;
  task.job = submitter.job;
  task.function = function;
  task.caller = submitter.id;
  task.level.depth = submitter.sent.empty() ? 0 : submitter.sent.front()->level.depth + 1;
  // The one who makes the task resolves this when it is complete.
  task.unresolved = 1;
  return task;
}

void take_arguments(State& state, Task& task, const ipc::Arguments& arguments) {
  task.arguments.assign(arguments.data);
  task.arguments_are_stored = arguments.stored_bytes > 0;
  for (const ObjectId id : arguments.dependencies) task.dependencies.push_back(&hold(state, id));
  for (const ObjectId id : arguments.contained) task.kept.push_back(&hold(state, id));
}

void await_object(Task& task, Object& object) {
  if (object.is_sealed) return;
  ++task.unresolved;
  object.dependents.push_back({&task, task.sequence});
}

void on_resolved(State& state, Task& task, const Object* object) {
  if (object != nullptr && object->fault != FaultKind::none) return inherit_failure(state, task, *object);
  if (object == nullptr) {
    for (const Object* each : task.dependencies) {
      if (each->fault != FaultKind::none) return inherit_failure(state, task, *each);
    }
  }
  if (const Object* reservation = task.demand != nullptr ? task.demand->reservation : nullptr) {
    if (reservation->fault != FaultKind::none) return inherit_failure(state, task, *reservation);
    // A reservation never grows, so there is nothing to wait for.
    if (!task.demand->impossibility.empty())
      return fail(state, task, FaultKind::unschedulable, impossibility_message(task));
  }
  if (--task.unresolved > 0) return;
  if (task.kind == Task::Kind::method) return advance_calls(state, *task.actor, task.caller);
  task.queued_at = state.now;
  state.queue.add(task, Queue::At::back);
}

void on_submit(State& state, Worker& worker, const ipc::Submit& submit) {
  Function& function = function_of(state, submit.function);
  if (submit.options && !submit.options->bundle.flaw().empty()) ipc::Decoder::malformed();
  Object& result = hold(create_object(state, worker, submit.id));
  Task& task = new_task(state, submit.actor ? Task::Kind::method : Task::Kind::function, worker, &function);
  task.result = &result;
  result.task = &task;
  task.submitter = &worker;
  task.charge = submit.arguments.charge();
  worker.submitted.push_back(&task);
  ++worker.job->counts.submitted;

  task.retries = default_task_retries;
  if (submit.actor) direct_at_actor(state, task, submit.actor);
  if (submit.options) apply_options(task, *submit.options);
  take_arguments(state, task, submit.arguments);
  for (Object* dependency : task.dependencies) await_object(task, *dependency);

  if (submit.actor) return admit_call(state, task);
  if (submit.options) {
    attach_demand(state, task, {&submit.options->bundle, 1}, &*submit.options);
  } else if (Demand*& plain = worker.job->plain_demand; plain != nullptr) {
    ++(task.demand = plain)->users;
  } else {
    const Bundle one_cpu{.cpus = one_unit};
    attach_demand(state, task, {&one_cpu, 1}, nullptr);
    ++(plain = task.demand)->users;
  }
  on_resolved(state, task, nullptr);
}

void on_started(State& state, Worker& worker, ipc::Ticket ticket) {
  Task& task = sent_task(worker, ticket);
  if (task.deadline != never || task.timeout == Duration::zero()) ipc::Decoder::malformed();
  task.deadline = state.now + task.timeout;
  state.timeouts.emplace(task.deadline, task.sequence, &task);
}

void on_done(State& state, Worker& worker, const ipc::Done& done) {
  Task& task = sent_task(worker, done.ticket);
  seal_with_value(state, task.result, worker, done.value, done.contained);
  if (task.result != nullptr) conclude(state, task, done.run_time);
  take_from_worker(state, task);
  if (task.kind == Task::Kind::constructor) return on_constructed(state, *task.actor, done.value);

  if (task.kind == Task::Kind::function) note_run_time(*task.function, done.run_time);
  worker.is_brisk = true;
  discard(state, task);
  worker.actor != nullptr ? send_calls(state, *worker.actor) : end_lease_if_done(state, worker);
}

void on_cancel(State& state, ObjectId id) {
  const Object* object = find_object(state, id);
  if (object == nullptr || object->task == nullptr) return;
  fail(state, *object->task, FaultKind::cancelled, describe_request(*object->task) + " was cancelled");
}

void fail_overdue_tasks(State& state) {
  while (!state.timeouts.empty() && std::get<Instant>(*state.timeouts.begin()) <= state.now) {
    Task& task = *std::get<Task*>(*state.timeouts.begin());
    state.timeouts.erase(state.timeouts.begin());
    task.deadline = never;
    fail(state, task, FaultKind::timeout,
         fmt::format("`{}` ran past its timeout of {} on node {} (pid {})", task.name(),
                     format_duration(task.timeout), state.config.name, task.worker->pid));
  }
}

void fail(State& state, Task& task, FaultKind kind, std::string_view message) {
  if (task.kind == Task::Kind::gang) {
    // Ending one member of a gang that has not started ends them all, and the request with them.
    Actor* member =
        *std::ranges::find_if(task.gang->members, [](const Actor* each) { return each != nullptr; });
    return end_actor(state, *member, {kind, std::string(message)}, Ending::abrupt);
  }
  const bool is_news = task.result != nullptr;
  if (is_news) {
    seal(state, *task.result, kind, message);
    conclude(state, task, {});
  }
  if (task.worker != nullptr) {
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

bool spend_retry(Task& task) {
  if (task.result == nullptr || task.retries == 0) return false;
  if (task.retries > 0) --task.retries;
  ++task.attempt;
  ++task.job->counts.retried;
  return true;
}

void requeue(State& state, Task& task) {
  if (task.result == nullptr) return discard(state, task);
  if (task.kind == Task::Kind::function) return state.queue.add(task, Queue::At::front);
  task.phase = Task::Phase::queued;
  task.actor->ready.push_front(&task);
}

void discard(State& state, Task& task) {
  for (Object* object : task.dependencies) release(state, *object);
  for (Object* object : task.kept) release(state, *object);
  if (task.demand != nullptr) --task.demand->users;
  if (task.submitter != nullptr) {
    task.submitter->submitted.remove(&task);
    return_credit(state, *task.submitter, task.charge);
  }
  state.task_pool.give_back(&task);
}

}  // namespace rt::node
