/// Running other nodes' tasks. A guest is an ordinary task whose outcome goes back to its owner.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {
namespace {

/// How long an insistent guest queues here before its owner is left to try elsewhere.
constexpr Duration task_patience = 1s;
/// Shorter, since the other nodes of its group or reservation hold their bundles meanwhile.
constexpr Duration bundle_patience = 250ms;

/// What is placed in a reservation has nowhere else to go, unless it is one of a group that waits for it.
bool must_stay(const Task& task) {
  return task.anchor != nullptr &&
         (task.kind != Task::Kind::gang || !task.rare->gang->members.front()->is_gated);
}

}  // namespace

void take_call(State& state, Task& task, const letter::Call& call) {
  task.level = call.level;
  task.arguments.assign(as_bytes(call.arguments));
  task.arguments_are_stored = call.arguments_are_stored && !call.dependencies.empty();
  for (const letter::Argument& argument : call.dependencies) {
    Object& object = hold(state, argument.id);
    task.dependencies.push_back(&object);
    if (argument.value && !object.is_sealed && !state.owns(object.id))
      seal_as(state, object, *argument.value);
  }
  for (const ObjectId id : call.contained) task.rare.edit().contained.push_back(&hold(state, id));
  if (call.anchor) task.anchor = &hold(state, call.anchor);
}

Need& guest_need(State& state, const Task& task, const letter::Call& call, Need::For purpose) {
  Need& need = begin_need(state, task, purpose);
  need.bundles.push_back(call.bundle);
  need.labels = call.labels;
  need.reserved_bundle = call.reserved_bundle;
  return need;
}

void send_finished(State& state, const Task::Guest& guest, const Object& result, const Stint& stint) {
  letter::Enclosures enclosures;
  letter::Value value = describe_value(result, enclosures);
  post(state, guest.owner,
       letter::Finished{guest.errand, guest.verdict, std::move(value), state.now - stint.began,
                        stint.run_time, stint.pid},
       enclosures);
}

void on_letter(State& state, Peer& from, const letter::Forward& forward) {
  const letter::Call& call = forward.call;
  Function& function = function_of(state, call.function);
  const bool has_bad_anchor = call.anchor ? !state.owns(call.anchor) : forward.is_method;
  if (from.guests.contains(forward.errand) || has_bad_anchor || !call.bundle.flaw().empty())
    ipc::Decoder::malformed();
  Job* job = forward.is_method ? nullptr : find_job(state, call.job);
  if (!forward.is_method && (job == nullptr || job->outcome)) {
    const letter::Value ended{
        .fault = FaultKind::cancelled,
        .data = fmt::format("`{}` was cancelled: job {} has ended", function.name, number(call.job))};
    return post(state, from, letter::Finished{forward.errand, Verdict::done, ended});
  }
  Task& task = new_task(state, forward.is_method ? Task::Kind::method : Task::Kind::function, job, &function);
  task.rare.edit().guest =
      Task::Guest{from.owner, forward.errand, forward.id, call.insists, forward.retries != 0};
  from.guests.emplace_hint(from.guests.end(), forward.errand, &task);
  task.result = &create_own_object(state, job != nullptr ? job->id : JobId{});
  task.result->task = &task;
  task.wanted = forward.wanted;
  task.rare.edit().custom_name = forward.name;
  task.caller = forward.caller;
  task.attempt = forward.attempt;
  // A call runs again where its actor restarts. A function goes back to its owner, which may know a better
  // place.
  task.retries = forward.is_method ? forward.retries : 0;
  task.rare.edit().timeout = std::max(forward.timeout, Duration::zero());
  task.rare.edit().allowance = forward.allowance;
  take_call(state, task, call);
  if (forward.is_method) return admit_call(state, task);
  attach_demand(state, task, guest_need(state, task, call, Need::For::functions));
  if (!task.demand->fits_here) return refuse(state, task);
  await_setting(state, task);
  await_arguments(state, task);
}

void on_letter(State& state, Peer& from, const letter::Steer& steer) {
  const auto found = from.guests.find(steer.errand);
  if (found == from.guests.end()) return;
  Task& task = *found->second;
  switch (steer.to) {
    case letter::Steer::To::withdraw: return fail(state, task, FaultKind::cancelled, "it was cancelled");
    case letter::Steer::To::urge: return mark_wanted(state, task);
    case letter::Steer::To::allow:
      task.rare.edit().allowance = steer.allowance;
      return wake_yielder(state, task);
  }
}

void refuse(State& state, Task& task) {
  task.guest()->verdict = Verdict::refused;
  if (task.kind == Task::Kind::gang) task.rare->gang->members.front()->has_moved = true;
  fail(state, task, FaultKind::cancelled, "the node has no room");
}

void refuse_fresh_guests(State& state) {
  for (const WeakTask guest : std::exchange(state.cluster.fresh_guests, {})) {
    Task* task = guest.get();
    if (task == nullptr || task->phase != Task::Phase::queued || must_stay(*task)) continue;
    if (!task->guest()->insists || !task->demand->fits_here || state.cluster.is_draining)
      refuse(state, *task);
  }
}

void refuse_overstaying_guests(State& state, const Demand& demand) {
  const Duration patience = demand.need->purpose == Need::For::functions ? task_patience : bundle_patience;
  std::vector<WeakTask> overdue;
  for (Task* task : demand.tasks()) {
    if (!must_stay(*task) && task->queued_at + patience <= state.now) overdue.push_back(task->weak());
  }
  // Newest first, since each goes back to the front of its line.
  for (auto guest = overdue.rbegin(); guest != overdue.rend(); ++guest) {
    if (Task* task = guest->get()) refuse(state, *task);
  }
}

}  // namespace rt::node
