// Where work could go. Nothing here is durable or binding: the nodes decide, and may refuse.
#include <algorithm>

#include "layout.hpp"
#include "state.hpp"

namespace rt::control {
namespace {

/// Of the nodes where a bundle would fit but for their other work, a Room has at most this many.
constexpr size_t max_busy_candidates = 4;
/// In a large cluster, a plan chooses among this many more nodes than it could use.
constexpr size_t spare_choices = 8;

enum class Basis : uint8_t { free_now, as_if_idle, idle_and_grown };

bool is_promised(const talk::Outlook& outlook, const Bundle& bundle, const Labels& labels) {
  return outlook.nodes > 0 && has_labels(outlook.labels, "", labels) &&
         future_slot(outlook, 0).supply.take(bundle);
}

/// What one node must have at least, to hold all of `todo`.
Bundle sum_of(const talk::Plan& plan, std::span<const uint32_t> todo) {
  Bundle sum;
  std::map<std::string, Amount> custom;
  for (const uint32_t index : todo) {
    const Bundle& bundle = plan.bundles[index];
    sum.cpus += bundle.cpus;
    sum.gpus += bundle.gpus;
    sum.memory_bytes += bundle.memory_bytes;
    sum.gpu_memory_bytes = std::max(sum.gpu_memory_bytes, bundle.gpu_memory_bytes);
    for (const CustomAmount& item : bundle.custom) custom[item.name] += item.amount;
  }
  for (const auto& [name, amount] : custom) sum.custom.push_back({name, amount});
  return sum;
}

/// Chooses the nodes over which a plan's bundles are laid.
class Planner {
 public:
  Planner(Roster& roster, const talk::Outlook& outlook, Owner asker, const talk::Plan& plan)
      : roster_(roster), outlook_(outlook), asker_(asker), plan_(plan), todo_(unplaced(plan)) {}

  /// No owners if there is no plan now.
  std::pair<std::vector<Owner>, std::optional<talk::Misfit>> decide() {
    if (todo_.empty()) return {plan_.placed, {}};
    for (uint32_t i = 0; i < plan_.bundles.size(); ++i) {
      if (plan_.placed[i] == Owner{} &&
          !roster_.could_fit(plan_.bundles[i], plan_.labels, Reach::all_nodes) &&
          !is_promised(outlook_, plan_.bundles[i], plan_.labels)) {
        return {{}, misfit(i, plan_.bundles[i])};
      }
    }
    if (roster_.gpu_nodes_are_scarce() && std::ranges::none_of(plan_.bundles, wants_gpu)) {
      const Layout sparing = attempt(Reach::nodes_without_gpus, Basis::free_now);
      if (!sparing.stuck()) return {sparing.owners, {}};
      if (!plan_.has_waited && !attempt(Reach::nodes_without_gpus, Basis::as_if_idle).stuck()) return {};
    }
    const Layout now = attempt(Reach::all_nodes, Basis::free_now);
    if (!now.stuck()) return {now.owners, {}};
    const Layout idle = attempt(Reach::all_nodes, Basis::as_if_idle);
    if (const std::optional<uint32_t> stuck = idle.stuck()) {
      if (outlook_.nodes > 0 && !attempt(Reach::all_nodes, Basis::idle_and_grown).stuck()) return {};
      return {{}, is_strict_pack() ? packing_misfit() : misfit(*stuck, plan_.bundles[*stuck])};
    }
    return {plan_.has_waited ? idle.owners : std::vector<Owner>(), {}};
  }

 private:
  bool is_strict_pack() const { return plan_.strategy == Strategy::strict_pack; }

  talk::Misfit misfit(uint32_t index, const Bundle& need) const {
    talk::Misfit misfit = roster_.explain(need, plan_.labels);
    misfit.bundle = index;
    return misfit;
  }

  /// Names the bundle at which the nearest node overflows.
  talk::Misfit packing_misfit() const {
    talk::Misfit found = misfit(todo_.front(), sum_of(plan_, todo_));
    Supply supply(found.largest_total, found.largest_total);
    for (uint32_t i = 0; i < plan_.bundles.size(); ++i) {
      if (supply.take(plan_.bundles[i]) || plan_.placed[i] != Owner{}) continue;
      found.bundle = i;
      break;
    }
    return found;
  }

  Layout attempt(Reach reach, Basis basis) {
    std::vector<Slot> slots;
    std::map<Owner, size_t> seen;
    const auto add = [&](const talk::Candidate& node) -> Slot& {
      const auto [at, is_new] = seen.try_emplace(node.owner, slots.size());
      if (is_new) {
        slots.push_back({node.owner, Supply(node.total, basis == Basis::free_now ? node.free : node.total),
                         load_of(node), 0, node.owner == asker_});
      }
      return slots[at->second];
    };
    for (size_t i = 0; i < plan_.placed.size(); ++i) {
      const talk::Candidate* node = roster_.find(plan_.placed[i]);
      if (node == nullptr) continue;
      Slot& slot = add(*node);
      ++slot.held;
      if (basis != Basis::free_now) slot.supply.take(plan_.bundles[i]);
    }
    if (is_strict_pack() && todo_.size() < plan_.bundles.size())
      return lay_out(plan_, todo_, std::move(slots));

    const auto search = [&](const Bundle& need, size_t usable) {
      roster_.search(need, plan_.labels, reach, usable + spare_choices, [&](const talk::Candidate& node) {
        if (basis == Basis::free_now && !fits(need, node.free)) return false;
        add(node);
        return true;
      });
    };
    if (is_strict_pack()) search(sum_of(plan_, todo_), 1);
    for (size_t i = 0; i < todo_.size() && !is_strict_pack(); ++i) {
      const Bundle& bundle = plan_.bundles[todo_[i]];
      if (i == 0 || bundle != plan_.bundles[todo_[i - 1]]) search(bundle, plan_.bundles.size());
    }
    const talk::Candidate* asker = roster_.find(asker_);
    if (asker != nullptr && has_labels(asker->labels, asker->name, plan_.labels) &&
        (reach == Reach::all_nodes || asker->total.gpus == 0)) {
      add(*asker);
    }
    if (basis == Basis::idle_and_grown && has_labels(outlook_.labels, "", plan_.labels)) {
      for (uint32_t i = 0; i < std::min<size_t>(outlook_.nodes, todo_.size()); ++i)
        slots.push_back(future_slot(outlook_, i));
    }
    return lay_out(plan_, todo_, std::move(slots));
  }

  Roster& roster_;
  const talk::Outlook& outlook_;
  Owner asker_;
  const talk::Plan& plan_;
  std::vector<uint32_t> todo_;
};

bool is_sound(const talk::Plan& plan) {
  return plan.bundles.size() <= limits::group_members && plan.placed.size() == plan.bundles.size() &&
         plan.strategy <= Strategy::strict_spread &&
         std::ranges::all_of(plan.bundles, [](const Bundle& bundle) { return bundle.flaw().empty(); });
}

}  // namespace

talk::Answer on_question(State& state, Owner asker, const talk::FindRoom& request) {
  Roster& roster = state.roster;
  const auto& [bundle, labels, has_waited] = request;
  talk::Room room;
  if (!roster.could_fit(bundle, labels, Reach::all_nodes)) {
    if (is_promised(state.outlook, bundle, labels)) return room;
    // An asker that drains is not on the roster.
    const NodeInfo& own = state.nodes.find(asker.node)->info;
    if (!fits(bundle, own.resources) || !has_labels(own.labels, own.name, labels)) {
      room.misfit = roster.explain(bundle, labels);
    }
    return room;
  }
  const bool sparing = !wants_gpu(bundle) && roster.gpu_nodes_are_scarce();
  const bool keeps_off =
      sparing && !has_waited && roster.could_fit(bundle, labels, Reach::nodes_without_gpus);
  std::vector<std::tuple<bool, double, size_t, const talk::Candidate*>> open;
  std::vector<const talk::Candidate*> busy;
  roster.search(bundle, labels, keeps_off ? Reach::nodes_without_gpus : Reach::all_nodes,
                talk::max_candidates, [&](const talk::Candidate& node) {
                  if (node.owner == asker) return false;
                  if (!fits(request.bundle, node.free)) {
                    if (busy.size() < max_busy_candidates) busy.push_back(&node);
                    return false;
                  }
                  open.emplace_back(sparing && node.total.gpus > 0, load_of(node), open.size(), &node);
                  return true;
                });
  std::ranges::sort(open);
  const auto offer = [&](const talk::Candidate* node) {
    if (room.candidates.size() < talk::max_candidates) room.candidates.push_back(*node);
  };
  for (const auto& entry : open) offer(std::get<const talk::Candidate*>(entry));
  std::ranges::for_each(busy, offer);
  return room;
}

talk::Answer on_question(State& state, Owner asker, const talk::Plan& asked) {
  talk::Plan plan = asked;
  if (plan.placed.empty()) plan.placed.resize(plan.bundles.size());
  if (!is_sound(plan)) return talk::Planned{};
  auto [owners, misfit] = Planner(state.roster, state.outlook, asker, plan).decide();
  talk::Planned planned{.misfit = std::move(misfit)};
  for (size_t i = 0; i < owners.size(); ++i) {
    if (plan.placed[i] == Owner{}) subtract(state.roster.find(owners[i])->free, plan.bundles[i]);
    planned.places.push_back(place_of(state, owners[i]));
  }
  return planned;
}

talk::Answer on_question(State& state, Owner, const talk::AllNodes&) {
  return talk::Nodes{state.roster.all()};
}

}  // namespace rt::control
