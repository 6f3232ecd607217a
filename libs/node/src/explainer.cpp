/// Why work waits: for which argument or resource, and behind whom.

#include <fmt/core.h>

#include "pager.hpp"

namespace rt::node {
namespace {

/// "`load` (1.1.3.17)", or the id alone if no task here makes it.
std::string describe_object(const Object& object) {
  return object.task != nullptr ? fmt::format("{} ({})", describe_request(*object.task), to_string(object.id))
                                : to_string(object.id);
}

std::string behind(const Task& task) {
  const Task* ahead = task_ahead_of(task);
  if (ahead == nullptr) return "";
  return "behind " + (ahead->result != nullptr ? describe_object(*ahead->result) : describe_request(*ahead));
}

std::string with_comma(const std::string& text) { return text.empty() ? "" : ", " + text; }

/// Who has the `kinds` of `supply`, such as "2 `train` tasks and 1 `Cache` actor".
std::string describe_holders(const State& state, const Supply& supply, Kinds kinds) {
  std::map<std::string, size_t> counts;
  for (const auto& [id, worker] : state.workers) {
    const std::optional<Grant>& grant = worker->grant;
    if (!grant || &supply_of(state, *grant->demand) != &supply) continue;
    if ((kinds_in(*grant->bundle) & kinds & (grant->is_lent ? ~cpu_kind : ~0)) == 0) continue;
    const Task* task = worker->sent.empty() ? worker->loading : worker->sent.front();
    if (worker->actor != nullptr) {
      ++counts["`" + worker->actor->type->name + "` actor"];
    } else if (task != nullptr) {
      ++counts["`" + task->function->name + "` task"];
    }
  }
  for (const Object* handle : state.reservations) {
    const auto uses = [&](const Grant& grant) { return (kinds_in(*grant.bundle) & kinds) != 0; };
    if (&supply == &state.supply && std::ranges::any_of(handle->reservation()->grants, uses))
      ++counts["reservation"];
  }
  constexpr size_t most_named = 5;
  std::vector<std::string> parts;
  for (const auto& [holder, count] : counts) {
    if (parts.size() < most_named) parts.push_back(counted(static_cast<double>(count), holder));
  }
  if (counts.size() > most_named) parts.emplace_back("others");
  return join_with_and(parts);
}

std::string explain(const State& state, const Demand& demand) {
  if (!demand.impossibility.empty())
    return "no node can run it: " + std::string(first_line(demand.impossibility));
  const std::string start = "waits for " + describe_need(*demand.need);
  if (is_routed(demand)) return start + " in its reservation, whose bundle has no node";
  if (!demand.fits_here) return start + " on another node";
  const Supply& supply = supply_of(state, demand);
  const Kinds kinds = supply.shortage(demand.need->bundles);
  if (kinds == 0 && too_many_blocked(state))
    return "waits for blocked tasks to resume (--max-blocked-workers)";
  const std::string holders = describe_holders(state, supply, kinds);
  return start + (demand.reservation != nullptr ? " in its reservation" : "") +
         (holders.empty() ? "" : ", held by " + holders);
}

}  // namespace

const Object* missing_argument(const Task& task) {
  const auto* const found =
      std::ranges::find(task.dependencies, false, [](const Object* each) { return each->is_sealed; });
  return found != task.dependencies.end() ? *found : nullptr;
}

const Task* task_ahead_of(const Task& task) {
  const bool is_call = task.kind == Task::Kind::method && task.actor != nullptr;
  const bool is_in_line = task.phase == Task::Phase::queued || task.phase == Task::Phase::sent ||
                          (is_call && task.phase == Task::Phase::waiting);
  if (is_in_line && task.in_line.previous != nullptr) return task.in_line.previous;
  const bool is_next = is_call && task.phase == Task::Phase::queued && task.actor->worker != nullptr;
  return is_next ? task.actor->worker->sent.back() : nullptr;
}

const std::string& Explainer::why_pending(const Demand& demand) {
  const auto [entry, is_new] = known_.try_emplace(&demand);
  if (is_new) entry->second = explain(state_, demand);
  return entry->second;
}

std::string Explainer::why_pending(const Task& task) {
  if (task.phase == Task::Phase::forwarded) return "waits for other nodes' answers";
  if (task.worker != nullptr) return "waits for its worker" + with_comma(behind(task));
  if (task.phase == Task::Phase::waiting) {
    if (const Object* argument = missing_argument(task))
      return "waits for argument " + describe_object(*argument);
    if (task.kind == Task::Kind::method) return "waits " + behind(task);
    return task.demand->reservation != nullptr ? "waits for its reservation" : "waits for its job's library";
  }
  if (task.kind != Task::Kind::method) return why_pending(*task.demand) + with_comma(behind(task));
  const Actor& actor = *task.actor;
  const Task* request = actor.gang ? actor.gang->request : nullptr;
  if (request != nullptr) return "waits for its actor to start (" + why_pending(*request) + ")";
  return std::string(actor.phase == Actor::Phase::alive ? "waits for its actor"
                                                        : "waits for its actor to start") +
         with_comma(behind(task));
}

}  // namespace rt::node
