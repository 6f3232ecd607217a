/// Nothing hangs in silence: what can never start fails with the reason, and a long wait is explained.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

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
  return fmt::format(
      "it needs {}, which {}is held by {}\n  those keep it until they end: end one, give them less, or add a "
      "node",
      describe_need(*demand.need), state.is_alone() ? "" : "no other node has free and here ",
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
  if (demand.need->is_optional) return;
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
      notify(state, *head.job,
             fmt::format("{} is still waiting: {}{}", describe_request(head), obstacle,
                         autoscaler_remark(state)));
  }
}

/// True while a notice may yet be due.
bool explain_parked_streams(State& state) {
  bool is_due_later = false;
  for (const auto& [id, worker] : state.workers) {
    const Task* call = worker->actor != nullptr ? worker->sent.front() : nullptr;
    if (call == nullptr || call->rare->parked_yield == 0 || worker->stream_notice_at == never) continue;
    if (worker->sent.size() + worker->actor->ready.size() <= worker->actor->setup.concurrency) continue;
    is_due_later |= state.now < worker->stream_notice_at;
    if (state.now < worker->stream_notice_at) continue;
    worker->stream_notice_at = never;
    notify(state, *worker->job,
           fmt::format("calls to {} wait behind `{}`, whose stream is not being read\n"
                       "  read it to its end, destroy it, or raise the actor's `concurrency`",
                       describe_actor(*worker->actor), call->name()));
  }
  return is_due_later;
}

}  // namespace

bool sweep_waiting(State& state) {
  for (Demand* demand : std::vector(state.queue.active())) {
    if (demand->queued > 0) sweep_demand(state, *demand);
  }
  propagate(state);
  break_deadlocks(state);
  return explain_parked_streams(state) || !state.queue.active().empty();
}

}  // namespace rt::node
