#include "autoscaler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/log.hpp"
#include "base/text.hpp"

namespace rt::autoscaler {
namespace {

using State = control::Lease::State;

/// After this many, work no longer counts on new nodes, until a while has passed with no failure.
constexpr uint32_t tolerated_failures = 3;
constexpr Duration longest_back_off = 1min;
constexpr Duration time_to_forgive = 2min;
constexpr Duration idle_drain_time = 5min;
/// For a node to hand over its objects and stop, or to come back after it was declared dead.
constexpr Duration time_to_leave = 30s;
constexpr Duration margin_before_limit = 5s;
constexpr size_t max_quoted_bytes = 2000;

}  // namespace

Autoscaler::Autoscaler(const Setup& setup, ClusterView& cluster)
    : setup_(setup),
      cluster_(cluster),
      scaler_(setup.settings.policy),
      kind_(setup.settings.promise()),
      name_prefix_(fmt::format("rt-{:06x}", std::random_device()() & 0xffffff)) {}

Autoscaler::~Autoscaler() {
  for (auto& [name, held] : held_) held.machine.call_off();
}

void Autoscaler::note_failure(const std::string& failure) {
  failed_at_ = Clock::now();
  last_failure_ = failure.substr(0, max_quoted_bytes);
  if (failed_at_ < retry_at_) return;
  retry_at_ = failed_at_ + std::min<Duration>(longest_back_off, 1s * (1 << std::min(failures_++, 8U)));
}

std::vector<control::Lease> Autoscaler::review(const ClusterView::Sight& sight) {
  const Instant now = Clock::now();
  if (now - failed_at_ > time_to_forgive) failures_ = 0;
  std::vector<control::Lease> leases;
  std::erase_if(held_, [&](const auto& entry) {
    const Machine::Progress progress = entry.second.machine.progress();
    if (!progress.failure.empty()) note_failure(progress.failure);
    return progress.is_over;
  });
  for (auto& [name, held] : held_) {
    if (sight.alive.contains(name) && !held.is_draining) held.awaited_from = now;
    if (held.awaited_from != never && now - held.awaited_from > time_to_leave) held.machine.call_off();
    const auto seen =
        std::ranges::find(sight.nodes, name, [](const control::Observed& each) { return each.node.name; });
    if (seen != sight.nodes.end() && !std::exchange(held.has_joined, true)) {
      kind_.total = seen->node.total;
      failures_ = 0;
    }
    leases.push_back(held.machine.progress().lease);
  }
  return leases;
}

void Autoscaler::give_back(const std::string& name, const ClusterView::Sight& sight, const char* reason) {
  Held& held = held_.at(name);
  log_info(fmt::format("giving back {}, which {}", name, reason));
  if (!sight.alive.contains(name)) return held.machine.call_off();
  const Duration within =
      std::min(idle_drain_time + setup_.settings.policy.drain_before,
               held.machine.progress().lease.ends_at - Clock::now() - margin_before_limit);
  cluster_.drain(sight.alive.at(name), within);
  held.machine.mark_leaving();
  held.is_draining = true;
  held.awaited_from = Clock::now() + within;
}

control::talk::Outlook Autoscaler::outlook() const {
  size_t working = 0;
  size_t asked = 0;
  std::string stuck;
  for (const auto& [name, held] : held_) {
    const Machine::Progress progress = held.machine.progress();
    if (!progress.return_failure.empty())
      stuck = "; it " + progress.return_failure.substr(0, max_quoted_bytes);
    if (progress.lease.state != State::leaving) ++(held.has_joined ? working : asked);
  }
  const launch::AutoscalerSettings& settings = setup_.settings;
  control::talk::Outlook outlook = kind_;
  outlook.nodes = failures_ >= tolerated_failures ? 0 : settings.policy.max_nodes - working;
  outlook.note = fmt::format("has {} of at most {}, each with {}", working,
                             counted(settings.policy.max_nodes, "node"), describe(kind_.total));
  if (asked > 0)
    outlook.note +=
        fmt::format(", and waits for {} from {}", asked, settings.script.empty() ? "Slurm" : settings.script);
  if (failures_ > 0) outlook.note += "; its last request failed: " + last_failure_;
  outlook.note += stuck;
  return outlook;
}

bool Autoscaler::step() {
  const ClusterView::Sight sight = cluster_.look();
  const std::vector<control::Lease> leases = review(sight);
  const control::Scaling scaling = scaler_.decide(Clock::now(), kind_, leases, sight.nodes);
  for (const std::string& name : scaling.idle) give_back(name, sight, "is not needed");
  for (const std::string& name : scaling.expiring) give_back(name, sight, "is near its time limit");
  for (uint32_t i = 0; i < scaling.more && Clock::now() >= retry_at_; ++i) {
    const std::string name = fmt::format("{}-{}", name_prefix_, ++machines_asked_);
    log_info("asking for " + name);
    held_.try_emplace(name, setup_, name);
  }
  cluster_.tell(outlook());
  return !sight.nodes.empty() && std::ranges::all_of(sight.nodes, [](const control::Observed& each) {
    return each.usage.has_outlook;
  });
}

}  // namespace rt::autoscaler
