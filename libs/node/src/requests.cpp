/// Resources: what is asked for, whether it could ever be met, and what has been granted.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// All of `whole`, as if its GPUs were alike.
Supply supply_like(const Bundle& whole) {
  const bool has_gpus = whole.gpus > 0 || whole.gpu_memory_bytes > 0;
  Devices devices(has_gpus ? std::clamp<Amount>(whole.gpus / one_unit, 1, limits::gpus_per_node) : 0);
  std::iota(devices.begin(), devices.end(), 0);
  return {whole, devices};
}

/// Of each kind that is short, what `whole` has, even if that is none.
std::string describe_short_kinds(const Bundle& whole, const Need& need, Kinds kinds) {
  if (kinds == 0) return describe(whole);
  std::vector<std::string> parts;
  if ((kinds & cpu_kind) != 0) parts.push_back(counted(to_units(whole.cpus), "CPU"));
  if ((kinds & gpu_kind) != 0) parts.push_back(counted(to_units(whole.gpus), "GPU"));
  if ((kinds & gpu_kind) != 0 && whole.gpus > 0 && need.bundles.front().gpu_memory_bytes > 0) {
    parts.back() += whole.gpu_memory_bytes > 0 ? " of up to " + format_bytes(whole.gpu_memory_bytes)
                                               : " of unknown memory";
  }
  if ((kinds & memory_kind) != 0) parts.push_back(format_bytes(whole.memory_bytes) + " of memory");
  std::set<std::string> names;
  for (const Bundle& bundle : need.bundles) {
    for (const CustomAmount& item : bundle.custom) {
      if ((kinds & custom_kind) == 0 || !names.insert(item.name).second) continue;
      parts.push_back(fmt::format("{} of `{}`", to_units(whole.custom_amount(item.name)), item.name));
    }
  }
  return join_with_and(parts);
}

std::string describe_labels(const Labels& labels) {
  std::vector<std::string> parts;
  for (const Label& label : labels) {
    parts.push_back(label.key == node_name_label ? "the name " + label.value
                                                 : "the label " + label.key + "=" + label.value);
  }
  return join_with_and(parts);
}

std::string explain_misfit(const Need& need, const control::talk::Misfit& misfit) {
  if (misfit.matching_nodes == 0) {
    return need.labels.empty() ? "no node is taking work"
                               : "none has " + describe_labels(need.labels) + "\n  see `rt list nodes`";
  }
  const size_t index = std::min<size_t>(misfit.bundle, need.bundles.size() - 1);
  const Supply largest = supply_like(misfit.largest_total);
  const Kinds alone = largest.shortage(need.bundles[index]);
  const Kinds kinds = alone != 0 ? alone : largest.shortage(need.bundles);
  std::string text = "it needs " + describe_need(need);
  if (need.bundles.size() > 1) {
    const char* rule = need.strategy == Strategy::strict_spread ? " on a node of its own"
                       : need.strategy == Strategy::strict_pack ? " on the same node as the rest"
                                                                : "";
    text += fmt::format("; bundle {} ({}) has no place{} among {}", index, describe(need.bundles[index]),
                        rule, counted(misfit.matching_nodes, "node"));
  }
  return fmt::format("{}, and the largest node{} ({}) has {}\n  {}", text,
                     need.labels.empty() ? "" : " with " + describe_labels(need.labels), misfit.largest_name,
                     describe_short_kinds(misfit.largest_total, need, kinds),
                     (kinds & gpu_kind) != 0 ? "lower `.gpus`, share devices with a fraction, or add a node"
                                             : "ask for less, or add a node that has enough");
}

std::optional<control::talk::Misfit> local_misfit(const State& state, const Need& need) {
  if (!has_labels(state.config.labels, state.config.name, need.labels)) return control::talk::Misfit{};
  Supply rest(state.config);
  const Bundle total = rest.remaining();
  for (uint32_t index = 0; index < need.bundles.size(); ++index) {
    const bool needs_another_node = index > 0 && need.strategy == Strategy::strict_spread;
    if (needs_another_node || rest.shortage(need.bundles[index]) != 0)
      return control::talk::Misfit{index, 1, state.config.name, total};
    rest.take(need.bundles[index]);
  }
  return std::nullopt;
}

/// The least used cores. The overhead's share is left to whatever else runs.
std::vector<int32_t> pick_cores(State& state, const Bundle& bundle) {
  std::vector<int32_t> order(state.core_load.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int32_t index) { return state.core_load[index]; });
  order.resize(std::min<size_t>(order.size(), bundle.threads()));
  std::ranges::sort(order);
  for (int32_t& index : order) {
    ++state.core_load[index];
    index = state.config.work_cores[index];
  }
  return order;
}

}  // namespace

std::string describe_request(const Task& task) {
  if (task.kind == Task::Kind::reservation) return "a reservation";
  if (task.kind != Task::Kind::gang) return "`" + task.name() + "`";
  const size_t size = task.demand->need->bundles.size();
  return size == 1 ? fmt::format("actor `{}`", task.name())
                   : fmt::format("a group of {} `{}` actors", size, task.name());
}

std::string describe_need(const Need& need) {
  const std::vector<Bundle>& bundles = need.bundles;
  if (bundles.size() == 1) return describe(bundles.front());
  if (std::ranges::count(bundles, bundles.front()) == std::ssize(bundles)) {
    return fmt::format("{} bundles of {}", bundles.size(), describe(bundles.front()));
  }
  constexpr size_t most_shown = 8;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(bundles.size(), most_shown); ++i)
    parts.push_back("[" + describe(bundles[i]) + "]");
  if (bundles.size() > most_shown) parts.push_back(fmt::format("{} more", bundles.size() - most_shown));
  return join_with_and(parts);
}

std::string impossibility_message(const Task& task, const std::string& reason) {
  return fmt::format("no node can {} {}: {}", task.kind == Task::Kind::reservation ? "hold" : "run",
                     describe_request(task), reason);
}

std::string placement_flaw(const Demand& demand) {
  const Need& need = *demand.need;
  const Reservation* reservation = demand.reservation->reservation();
  if (reservation == nullptr || reservation->bundles.empty()) return {};
  if (need.reserved_bundle >= reservation->bundles.size()) {
    return fmt::format("it is placed in bundle {} of a reservation that has {}", need.reserved_bundle,
                       counted(reservation->bundles.size(), "bundle"));
  }
  const Bundle& whole = reservation->bundles[need.reserved_bundle];
  const Kinds kinds = supply_like(whole).shortage(need.bundles);
  if (kinds == 0) return {};
  return fmt::format("it needs {}, and bundle {} of its reservation has {}", describe_need(need),
                     need.reserved_bundle, describe_short_kinds(whole, need, kinds));
}

void judge(State& state, Demand& demand, const std::optional<control::talk::Misfit>& misfit) {
  if (misfit && demand.impossibility.empty()) {
    demand.impossible_since = state.now;
    demand.is_reported = false;
  }
  demand.impossibility = misfit ? explain_misfit(*demand.need, *misfit) + autoscaler_remark(state) : "";
}

void judge_alone(State& state, Demand& demand) {
  judge(state, demand, demand.fits_here ? std::nullopt : local_misfit(state, *demand.need));
}

void report_impossible(State& state, const Task& task) {
  Demand& demand = *task.demand;
  if (demand.impossibility.empty() || demand.need->is_optional || std::exchange(demand.is_reported, true) ||
      state.config.unschedulable_grace == 0s)
    return;
  notify(state, *task.job,
         fmt::format("{}\n  it fails as Unschedulable in {} (--unschedulable-grace)",
                     impossibility_message(task, demand.impossibility),
                     format_duration(state.config.unschedulable_grace)));
}

Need& begin_need(State& state, const Task& task, Need::For purpose) {
  Need& need = state.scratch_need;
  need.job = task.job->id;
  need.purpose = purpose;
  need.is_for_guests = task.guest() != nullptr;
  need.is_optional = false;
  need.bundles.clear();
  need.strategy = Strategy::pack;
  need.labels.clear();
  need.reservation = task.anchor != nullptr ? task.anchor->id : ObjectId{};
  need.reserved_bundle = 0;
  return need;
}

void attach_demand(State& state, Task& task, const Need& need) {
  const auto [demand, is_new] = state.queue.demand_for(need);
  task.demand = demand;
  ++demand->users;
  demand->reservation = task.anchor;
  if (task.anchor != nullptr) {
    demand->fits_here = true;
    return await_object(state, task, *task.anchor);
  }
  if (is_new) demand->fits_here = !local_misfit(state, need);
  if (need.is_for_guests || demand->fits_here || !state.is_alone()) return;
  judge_alone(state, *demand);
  report_impossible(state, task);
}

bool is_routed(const Demand& demand) {
  return demand.reservation != nullptr &&
         (!demand.reservation->reservation() || demand.reservation->reservation()->supplies.empty());
}

Supply& supply_of(State& state, const Demand& demand) {
  if (demand.reservation == nullptr) return state.supply;
  return demand.reservation->reservation()->supplies[demand.need->reserved_bundle];
}

const Supply& supply_of(const State& state, const Demand& demand) {
  return supply_of(const_cast<State&>(state), demand);
}

Grant take_grant(State& state, Demand& demand, const Bundle& bundle, const Devices& apart_from) {
  ++demand.users;
  state.cluster.has_changed_load = true;
  if (demand.reservation != nullptr) hold(*demand.reservation);
  Grant grant{&demand, &bundle, supply_of(state, demand).take(bundle, apart_from)};
  // A reservation pins nothing: the work that is placed in it does.
  const bool runs_work =
      demand.need->purpose == Need::For::functions || demand.need->purpose == Need::For::actors;
  if (bundle.overhead_cpus > 0 && runs_work && state.config.may_pin &&
      !state.jobs.at(demand.need->job).setting->shares_host) {
    grant.cores = pick_cores(state, bundle);
  }
  return grant;
}

void return_grant(State& state, Grant& grant) {
  set_lent(state, grant, false);
  state.cluster.has_changed_load = true;
  supply_of(state, *grant.demand).give_back(*grant.bundle, grant.devices);
  for (const int32_t core : grant.cores) {
    --state.core_load[std::ranges::find(state.config.work_cores, core) - state.config.work_cores.begin()];
  }
  if (grant.demand->reservation != nullptr) release(state, *grant.demand->reservation);
  --grant.demand->users;
}

void set_lent(State& state, Grant& grant, bool is_lent) {
  if (std::exchange(grant.is_lent, is_lent) == is_lent) return;
  state.cluster.has_changed_load = true;
  supply_of(state, *grant.demand).add_cpus(is_lent ? grant.bundle->cpus : -grant.bundle->cpus);
}

}  // namespace rt::node
