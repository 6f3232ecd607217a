#include "control/scaler.hpp"

#include <algorithm>
#include <set>

#include "layout.hpp"

namespace rt::control {
namespace {

/// Of one kind of request, no more than this many are laid out at a time.
constexpr uint64_t max_counted_requests = 100'000;

/// Lays what waits over the free room, the machines on their way, and as few new ones as will do.
class Forecast {
 public:
  Forecast(const talk::Outlook& kind, uint32_t most_new) : kind_(kind), most_new_(most_new) {}

  void add_node(const talk::Candidate& node) {
    places_.push_back({node.name, node.name, node.labels, {node.owner, Supply(node.total, node.free)}});
  }
  void add_coming(const std::string& lease) {
    places_.push_back({lease, "", kind_.labels, future_slot(kind_, places_.size())});
  }

  void serve(const talk::Want& want) {
    size_t first_with_room = 0;
    for (uint64_t i = 0; i < std::min(want.count, max_counted_requests); ++i) {
      if (!(want.bundles.size() == 1 ? place_one(want, first_with_room) : place_group(want))) return;
    }
  }

  uint32_t added() const { return added_; }
  bool needs(const std::string& lease) const { return needed_.contains(lease); }

 private:
  struct Place {
    std::string lease;
    std::string node_name;
    Labels labels;
    Slot slot;
    bool suits(const talk::Want& want) const { return has_labels(labels, node_name, want.labels); }
  };

  uint32_t may_add(const talk::Want& want) const {
    return has_labels(kind_.labels, "", want.labels) ? most_new_ - added_ : 0;
  }

  void add_new() {
    add_coming("");
    ++added_;
  }

  bool place_one(const talk::Want& want, size_t& at) {
    const Bundle& bundle = want.bundles.front();
    for (; at < places_.size(); ++at) {
      if (!places_[at].suits(want) || !places_[at].slot.supply.take(bundle)) continue;
      needed_.insert(places_[at].lease);
      return true;
    }
    if (may_add(want) == 0 || !future_slot(kind_, 0).supply.take(bundle)) return false;
    add_new();
    return places_.back().slot.supply.take(bundle);
  }

  bool place_group(const talk::Want& want) {
    const talk::Plan plan{want.bundles, want.strategy, want.labels, std::vector<Owner>(want.bundles.size())};
    const std::vector<uint32_t> todo = unplaced(plan);
    const auto with = [&](uint32_t more) {
      std::vector<Slot> slots;
      for (const Place& place : places_) {
        if (place.suits(want)) slots.push_back(place.slot);
      }
      for (uint32_t i = 0; i < more; ++i) slots.push_back(future_slot(kind_, places_.size() + i));
      return lay_out(plan, todo, std::move(slots));
    };
    uint32_t enough = std::min<size_t>(may_add(want), todo.size());
    // Some of the nodes are of no use to a group that cannot have all.
    if (with(enough).stuck()) return false;
    for (uint32_t least = 0; least < enough;) {
      const uint32_t middle = (least + enough) / 2;
      with(middle).stuck() ? least = middle + 1 : enough = middle;
    }
    const Layout layout = with(enough);
    for (uint32_t i = 0; i < enough; ++i) add_new();
    for (const uint32_t index : todo) {
      Place& place = *std::ranges::find(places_, layout.owners[index],
                                        [](const Place& each) { return each.slot.owner; });
      place.slot.supply.take(want.bundles[index]);
      needed_.insert(place.lease);
    }
    return true;
  }

  const talk::Outlook& kind_;
  uint32_t most_new_;
  uint32_t added_ = 0;
  std::vector<Place> places_;
  std::set<std::string> needed_;
};

}  // namespace

bool Scaler::is_expiring(Instant now, const Lease& lease) const {
  if (lease.state != Lease::State::joined || lease.ends_at == never) return false;
  return lease.ends_at - now <= std::min(policy_.drain_before, (lease.ends_at - lease.granted_at) / 5);
}

Scaling Scaler::decide(Instant now, const talk::Outlook& kind, const std::vector<Lease>& leases,
                       const std::vector<Observed>& nodes) {
  Scaling scaling;
  const uint32_t most_new = policy_.max_nodes - std::min<size_t>(policy_.max_nodes, leases.size());
  Forecast forecast(kind, most_new);
  std::map<std::string, const talk::Usage*> usage_of;
  for (const Observed& each : nodes) {
    forecast.add_node(each.node);
    usage_of[each.node.name] = &each.usage;
  }
  std::vector<const Lease*> staying;
  for (const Lease& lease : leases) {
    if (lease.state == Lease::State::leaving) continue;
    if (!usage_of.contains(lease.name)) forecast.add_coming(lease.name);
    is_expiring(now, lease) ? scaling.expiring.push_back(lease.name) : staying.push_back(&lease);
  }
  for (const Observed& each : nodes) {
    for (const talk::Want& want : each.usage.wants) forecast.serve(want);
  }

  // Machines that are only asked for go first, and then the newest.
  std::ranges::reverse(staying);
  std::ranges::stable_sort(staying, {}, &Lease::state);
  std::map<std::string, LastUse> last_use;
  size_t kept = staying.size();
  for (const Lease* lease : staying) {
    LastUse use = last_use_.contains(lease->name) ? last_use_.at(lease->name) : LastUse{now};
    const talk::Usage* usage = usage_of.contains(lease->name) ? usage_of.at(lease->name) : nullptr;
    // A node that did not answer may be busy.
    const bool is_used =
        usage != nullptr ? usage->is_busy || usage->tasks != use.tasks : lease->state == Lease::State::joined;
    if (is_used || forecast.needs(lease->name)) use = {now, usage != nullptr ? usage->tasks : use.tasks};
    last_use[lease->name] = use;
    if (use.at == now || now - use.at < policy_.idle_timeout || kept <= policy_.min_nodes) continue;
    scaling.idle.push_back(lease->name);
    --kept;
  }
  last_use_ = std::move(last_use);
  const uint32_t missing = policy_.min_nodes - std::min<size_t>(policy_.min_nodes, kept);
  scaling.more = std::min(most_new, std::max(forecast.added(), missing));
  return scaling;
}

}  // namespace rt::control
