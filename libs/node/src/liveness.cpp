/// Nothing hangs in silence: what can never start fails with the reason, and a long wait is explained.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

constexpr Duration explain_wait_after = 10s;

/// Waiting behind running tasks needs no word, since they end. Actors, reservations and waiting tasks may
/// not.
std::string lasting_obstacle(State& state, const Demand& demand) {
  if (is_routed(demand)) return "the bundle that it is placed in has no node";
  if (!demand.abroad.empty()) return {};
  if (!state.cluster.is_linked && !state.is_alone())
    return "the control store, which knows the other nodes, is out of reach";
  if (!demand.fits_here)
    return fmt::format("it needs {}, and no node that has as much is free", describe_need(*demand.need));
  const Supply& supply = supply_of(state, demand);
  const Kinds kinds = supply.shortage(demand.need->bundles);
  if (kinds == 0 && too_many_blocked(state) && demand.wanted.front() == nullptr) {
    return fmt::format(
        "{} are blocked in `get`, so only what they wait for may start (--max-blocked-workers)",
        counted(state.blocked_task_workers, "task"));
  }
  Supply without_tasks = supply;
  std::set<std::string> holders;
  for (const auto& [id, worker] : state.workers) {
    if (!worker->grant || &supply_of(state, *worker->grant->demand) != &supply) continue;
    if (worker->actor == nullptr && !worker->blocked) {
      without_tasks.give_back(*worker->grant->bundle, worker->grant->devices);
    } else if ((kinds_in(*worker->grant->bundle) & kinds) != 0) {
      holders.insert(worker->actor != nullptr ? "`" + worker->actor->type->name + "` actors"
                                              : "tasks that wait in `get`");
    }
  }
  if (without_tasks.shortage(demand.need->bundles) == 0) return {};
  if (demand.reservation == nullptr && !state.reservations.empty()) holders.insert("reservations");
  return fmt::format("it needs {}, which {}is held by {}", describe_need(*demand.need),
                     state.is_alone() ? "" : "no other node has free and here ",
                     join_with_and({holders.begin(), holders.end()}));
}

void fail_impossible(State& state, const Demand& demand) {
  std::vector<WeakTask> overdue;
  for (Task* task : demand.tasks()) {
    if (std::max(task->queued_at, demand.impossible_since) + state.config.unschedulable_grace <= state.now)
      overdue.push_back(task->weak());
  }
  for (const WeakTask each : overdue) {
    if (Task* task = each.get())
      fail(state, *task, FaultKind::unschedulable, impossibility_message(*task, demand.impossibility));
  }
}

void sweep_demand(State& state, Demand& demand) {
  const Task& head = *demand.front(false);
  if (demand.need->is_for_guests) return refuse_overstaying_guests(state, demand);
  if (state.is_alone() && demand.reservation == nullptr && demand.need->purpose != Need::For::replacements)
    judge_alone(state, demand);
  if (!demand.impossibility.empty()) {
    report_impossible(state, head);
    // While the control store is away, nobody can say that no node has joined.
    if (state.cluster.is_linked || state.is_alone()) fail_impossible(state, demand);
  } else if (!demand.is_reported && head.queued_at + explain_wait_after <= state.now) {
    const std::string obstacle = lasting_obstacle(state, demand);
    demand.is_reported = !obstacle.empty();
    if (demand.is_reported)
      notify(state, *head.job, fmt::format("{} is still waiting: {}", describe_request(head), obstacle));
  }
}

}  // namespace

bool sweep_waiting(State& state) {
  for (Demand* demand : std::vector(state.queue.active())) {
    if (demand->queued > 0) sweep_demand(state, *demand);
  }
  propagate(state);
  break_deadlocks(state);
  return !state.queue.active().empty();
}

}  // namespace rt::node
