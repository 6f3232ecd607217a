#include "layout.hpp"

#include <algorithm>
#include <set>

#include "base/limits.hpp"
#include "roster.hpp"

namespace rt::control {
namespace {

/// Bundles of mixed sizes can defeat the greedy layouts. Up to this many are then searched, for so many
/// tries.
constexpr size_t max_searched_bundles = 64;
constexpr size_t max_search_tries = 20'000;

/// Equal bundles, and the next of them that needs a place.
using Run = std::span<const uint32_t>;

class Attempt {
 public:
  Attempt(const talk::Plan& plan, Run todo, std::vector<Slot> slots)
      : plan_(plan), todo_(todo), slots_(std::move(slots)), layout_{plan.placed} {
    while (!todo.empty()) {
      const auto end = std::ranges::find_if(todo, [&](uint32_t i) { return bundle(i) != bundle(todo[0]); });
      runs_.emplace_back(todo.begin(), end);
      todo = {end, todo.end()};
    }
  }

  bool is_uniform() const { return runs_.size() == 1; }

  /// Fills the nodes that the plan uses already, and then those that take the most.
  Layout pack() {
    using Rank = std::tuple<bool, int64_t, bool, double, size_t>;
    std::set<Rank> order;
    Slot* asker = nullptr;
    for (size_t i = 0; i < slots_.size(); ++i) {
      Slot& slot = slots_[i];
      order.emplace(slot.held == 0, -static_cast<int64_t>(capacity(slot)), !slot.is_asker, slot.load, i);
      if (slot.is_asker) asker = &slot;
    }
    const bool strict = plan_.strategy == Strategy::strict_pack;
    for (const Rank& rank : order) {
      Slot& slot = slots_[std::get<size_t>(rank)];
      // The last node to be opened may as well be the asker.
      fill(slot.held == 0 && asker != nullptr && capacity(*asker) == left_ ? *asker : slot);
      if (left_ == 0 || strict) break;
    }
    return layout_;
  }

  /// Gives each bundle to the node that has the fewest, and of those to the least loaded.
  Layout spread() {
    for (Run& run : runs_) {
      std::set<std::tuple<size_t, double, size_t>> order;
      for (size_t i = 0; i < slots_.size(); ++i) order.emplace(slots_[i].held, slots_[i].load, i);
      while (!run.empty() && !order.empty()) {
        const size_t i = std::get<2>(order.extract(order.begin()).value());
        if (!try_place(run.front(), slots_[i])) continue;
        run = run.subspan(1);
        order.emplace(slots_[i].held, slots_[i].load, i);
      }
    }
    return layout_;
  }

  std::optional<Layout> search() { return search_from(0, 0) ? std::optional(layout_) : std::nullopt; }

 private:
  const Bundle& bundle(uint32_t index) const { return plan_.bundles[index]; }

  bool try_place(uint32_t index, Slot& slot) {
    if (plan_.strategy == Strategy::strict_spread && slot.held > 0) return false;
    if (!slot.supply.take(bundle(index))) return false;
    ++slot.held;
    layout_.owners[index] = slot.owner;
    return true;
  }

  /// How many of the bundles that are left the slot would take.
  size_t capacity(const Slot& slot) const {
    Supply rest = slot.supply;
    size_t count = 0;
    for (const Run run : runs_) {
      for (size_t i = 0; i < run.size() && rest.take(bundle(run[i])); ++i) ++count;
    }
    return count;
  }

  void fill(Slot& slot) {
    for (Run& run : runs_) {
      for (; !run.empty() && try_place(run.front(), slot); run = run.subspan(1)) --left_;
    }
  }

  /// Swapping equal bundles, or equal slots, gives nothing new, so neither is tried.
  bool search_from(size_t next, size_t previous_slot) {
    if (next == todo_.size()) return true;
    const bool repeats = next > 0 && bundle(todo_[next]) == bundle(todo_[next - 1]);
    std::vector<Slot> tried;
    for (size_t i = repeats ? previous_slot : 0; i < slots_.size() && ++tries_ <= max_search_tries; ++i) {
      const Slot before = slots_[i];
      const auto is_alike = [&](const Slot& other) {
        return other.supply == before.supply && other.held == before.held;
      };
      if (std::ranges::any_of(tried, is_alike) || !try_place(todo_[next], slots_[i])) continue;
      if (search_from(next + 1, i)) return true;
      slots_[i] = tried.emplace_back(before);
    }
    return false;
  }

  const talk::Plan& plan_;
  Run todo_;
  std::vector<Slot> slots_;
  Layout layout_;
  std::vector<Run> runs_;
  size_t left_ = todo_.size();
  size_t tries_ = 0;
};

}  // namespace

void subtract(Bundle& room, const Bundle& bundle) {
  const auto lower = [](int64_t& have, int64_t need) { have = have > need ? have - need : 0; };
  lower(room.cpus, bundle.cpus);
  lower(room.gpus, bundle.gpus);
  lower(room.memory_bytes, bundle.memory_bytes);
  for (CustomAmount& item : room.custom) lower(item.amount, bundle.custom_amount(item.name));
}

Supply::Supply(const Bundle& total, const Bundle& room) : room_(room) {
  for (Amount device = std::min<Amount>(total.gpus / one_unit, limits::gpus_per_node); device-- > 0;) {
    devices_.push_back(
        {std::clamp<Amount>(room.gpus - device * one_unit, 0, one_unit), room.gpu_memory_bytes});
  }
}

bool Supply::take(const Bundle& bundle) {
  if (!fits(bundle, room_)) return false;
  if (wants_gpu(bundle)) {
    const Device need{std::min(bundle.gpus, one_unit), bundle.gpu_memory_bytes};
    const auto suffices = [&](const Device& device) {
      return device.share >= need.share && device.memory_bytes >= need.memory_bytes;
    };
    Amount count = std::max<Amount>(1, bundle.gpus / one_unit);
    if (std::ranges::count_if(devices_, suffices) < count) return false;
    for (Device& device : devices_) {
      if (!suffices(device) || count-- <= 0) continue;
      device = {device.share - need.share, device.memory_bytes - need.memory_bytes};
    }
    std::ranges::sort(devices_);
  }
  subtract(room_, bundle);
  return true;
}

Slot future_slot(const talk::Outlook& outlook, uint32_t index) {
  constexpr int64_t ample_bytes = int64_t{1} << 50;
  Bundle total = outlook.total;
  if (total.memory_bytes == 0) total.memory_bytes = ample_bytes;
  if (total.gpus > 0 && total.gpu_memory_bytes == 0) total.gpu_memory_bytes = ample_bytes;
  return {{NodeId{UINT32_MAX - index}, 1}, Supply(total, total)};
}

std::optional<uint32_t> Layout::stuck() const {
  const auto found = std::ranges::find(owners, Owner{});
  return found == owners.end() ? std::nullopt : std::optional<uint32_t>(found - owners.begin());
}

std::vector<uint32_t> unplaced(const talk::Plan& plan) {
  std::vector<uint32_t> todo;
  for (uint32_t i = 0; i < plan.bundles.size(); ++i) {
    if (plan.placed[i] == Owner{}) todo.push_back(i);
  }
  std::ranges::sort(todo, [&](uint32_t first, uint32_t second) {
    const Bundle& a = plan.bundles[first];
    const Bundle& b = plan.bundles[second];
    // Fewer nodes have GPUs and custom resources than have CPUs.
    return std::tie(b.gpus, b.gpu_memory_bytes, b.custom, b, first) <
           std::tie(a.gpus, a.gpu_memory_bytes, a.custom, a, second);
  });
  return todo;
}

Layout lay_out(const talk::Plan& plan, std::span<const uint32_t> todo, std::vector<Slot> slots) {
  const bool spreads = plan.strategy == Strategy::spread || plan.strategy == Strategy::strict_spread;
  Attempt greedy(plan, todo, slots);
  Layout layout = spreads ? greedy.spread() : greedy.pack();
  if (!layout.stuck() || greedy.is_uniform() || plan.strategy == Strategy::strict_pack) return layout;
  if (plan.strategy == Strategy::spread) layout = Attempt(plan, todo, slots).pack();
  if (!layout.stuck() || todo.size() > max_searched_bundles) return layout;
  return Attempt(plan, todo, std::move(slots)).search().value_or(layout);
}

}  // namespace rt::control
