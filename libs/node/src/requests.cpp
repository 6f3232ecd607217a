/// Resources: what is asked for, whether it could ever be met, and what has been granted or reserved.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "state.hpp"

namespace rt::node {
namespace {

/// Of each kind that is short, what `whole` has, even if that is none.
std::string describe_short_kinds(const Bundle& whole, const Need& need, Kinds kinds) {
  std::vector<std::string> parts;
  const Bundle& asked = need.bundles.front();
  if ((kinds & cpu_kind) != 0) parts.push_back(counted(to_units(whole.cpus), "CPU"));
  if ((kinds & gpu_kind) != 0) parts.push_back(counted(to_units(whole.gpus), "GPU"));
  if ((kinds & gpu_kind) != 0 && whole.gpus > 0 && asked.gpu_memory_bytes > 0) {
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

std::string find_impossibility(const State& state, const Demand& demand) {
  const Need& need = *demand.need;
  if (demand.reservation == nullptr) {
    const Supply whole(state.config);
    const Kinds kinds = whole.shortage(need.bundles);
    if (kinds == 0) return {};
    return fmt::format("it needs {}, and the largest node ({}) has {}\n  {}", describe_need(need),
                       state.config.name, describe_short_kinds(whole.remaining(), need, kinds),
                       (kinds & gpu_kind) != 0 ? "lower `.gpus`, share devices with a fraction, or add a node"
                                               : "ask for less, or add a node that has enough");
  }
  const Reservation* reservation = demand.reservation->reservation.get();
  if (reservation == nullptr) return "its placement is not a reservation";
  if (need.reserved_bundle >= reservation->bundles.size()) {
    return fmt::format("it is placed in bundle {} of a reservation that has {}", need.reserved_bundle,
                       counted(reservation->bundles.size(), "bundle"));
  }
  const Bundle& whole = reservation->bundles[need.reserved_bundle];
  Devices devices((kinds_in(whole) & gpu_kind) != 0
                      ? std::clamp<Amount>(whole.gpus / one_unit, 1, limits::gpus_per_node)
                      : 0);
  std::iota(devices.begin(), devices.end(), 0);
  const Kinds kinds = Supply(whole, devices).shortage(need.bundles);
  if (kinds == 0) return {};
  return fmt::format("it needs {}, and bundle {} of its reservation has {}", describe_need(need),
                     need.reserved_bundle, describe_short_kinds(whole, need, kinds));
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

std::string impossibility_message(const Task& task) {
  return fmt::format("no node can {} {}: {}", task.kind == Task::Kind::reservation ? "hold" : "run",
                     describe_request(task), task.demand->impossibility);
}

void attach_demand(State& state, Task& task, std::span<const Bundle> bundles,
                   const ipc::CallOptions* options) {
  Need& need = state.scratch_need;
  need.job = task.job->id;
  need.bundles.assign(bundles.begin(), bundles.end());
  need.reservation = options != nullptr ? options->reservation : ObjectId{};
  need.reserved_bundle = need.reservation ? options->reserved_bundle : 0;

  const auto [demand, is_new] = state.queue.demand_for(need);
  task.demand = demand;
  ++demand->users;
  if (need.reservation) {
    demand->reservation = &hold(state, need.reservation);
    task.kept.push_back(demand->reservation);
    await_object(task, *demand->reservation);
  }
  if (is_new) demand->impossibility = find_impossibility(state, *demand);
  if (demand->impossibility.empty() || need.reservation || std::exchange(demand->is_reported, true)) return;
  if (state.config.unschedulable_grace == Duration::zero()) return;
  notify(state, *task.job,
         fmt::format("{}\n  it fails as Unschedulable in {} (--unschedulable-grace)",
                     impossibility_message(task), format_duration(state.config.unschedulable_grace)));
}

Supply& supply_of(State& state, const Demand& demand) {
  if (demand.reservation == nullptr) return state.supply;
  return demand.reservation->reservation->supplies[demand.need->reserved_bundle];
}

Grant take_grant(State& state, Demand& demand, const Bundle& bundle) {
  ++demand.users;
  if (demand.reservation != nullptr) hold(*demand.reservation);
  Grant grant{&demand, &bundle, supply_of(state, demand).take(bundle)};
  if (bundle.overhead_cpus > 0 && state.config.may_pin && !state.jobs.at(demand.need->job).spec.shares_host) {
    grant.cores = pick_cores(state, bundle);
  }
  return grant;
}

void return_grant(State& state, Grant& grant) {
  set_lent(state, grant, false);
  supply_of(state, *grant.demand).give_back(*grant.bundle, grant.devices);
  for (const int32_t core : grant.cores) {
    --state.core_load[std::ranges::find(state.config.work_cores, core) - state.config.work_cores.begin()];
  }
  if (grant.demand->reservation != nullptr) release(state, *grant.demand->reservation);
  --grant.demand->users;
}

void set_lent(State& state, Grant& grant, bool is_lent) {
  if (std::exchange(grant.is_lent, is_lent) == is_lent) return;
  supply_of(state, *grant.demand).add_cpus(is_lent ? grant.bundle->cpus : -grant.bundle->cpus);
}

void on_reserve(State& state, Worker& worker, const ipc::Reserve& reserve) {
  const bool is_flawed =
      std::ranges::any_of(reserve.bundles, [](const Bundle& each) { return !each.flaw().empty(); });
  if (is_flawed || reserve.bundles.empty() || reserve.bundles.size() > limits::group_members)
    ipc::Decoder::malformed();
  Object& handle = create_object(state, worker, reserve.id);
  handle.reservation = std::make_unique<Reservation>(Reservation{reserve.bundles, reserve.strategy});
  if (reserve.strategy == ipc::Strategy::strict_spread && reserve.bundles.size() > 1) {
    return seal(
        state, handle, FaultKind::unschedulable,
        fmt::format("a strict_spread reservation of {} bundles needs as many nodes, and the cluster has 1",
                    reserve.bundles.size()));
  }
  // Unlike a task, it does not hold its result: nobody could use a reservation that has no handle.
  Task& task = new_task(state, Task::Kind::reservation, worker, nullptr);
  task.wanted = true;
  task.result = &handle;
  handle.task = &task;
  // Overhead belongs to the work that is placed, which pins its own cores.
  std::vector<Bundle> bundles = reserve.bundles;
  for (Bundle& bundle : bundles) bundle.overhead_cpus = 0;
  attach_demand(state, task, bundles, nullptr);
  on_resolved(state, task, nullptr);
}

void grant_reservation(State& state, Task& task) {
  Reservation& reservation = *task.result->reservation;
  for (const Bundle& bundle : task.demand->need->bundles) {
    const Grant& grant = reservation.grants.emplace_back(take_grant(state, *task.demand, bundle));
    reservation.supplies.emplace_back(bundle, grant.devices);
  }
  state.reservations.push_back(task.result);
  seal(state, *task.result);
  discard(state, task);
}

}  // namespace rt::node
