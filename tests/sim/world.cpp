#include "world.hpp"

#include <algorithm>

namespace rt::sim {
namespace {

/// A node that takes longer than this to hear of a death is itself declared dead.
constexpr Duration news_delay = 5s;
constexpr Duration boot_retry = 300ms;

}  // namespace

World::World(Scenario given, bool prints)
    : scenario(std::move(given)),
      timeline(prints),
      random(blend(scenario.seed, 2)),
      machines(scenario.machines.size()) {
  control.start();
}

World::~World() = default;

void World::boot(size_t machine) {
  const node::Config& config = scenario.machines[machine];
  control::NodeInfo info{config.address, config.name,   config.address,
                         config.total,   config.labels, machine == 0};
  info.resources.gpus = std::ssize(config.gpus) * one_unit;
  info.resources.gpu_memory_bytes = config.gpus.empty() ? 0 : config.gpus.front().memory_bytes;
  control.ask(control::RegisterNode{std::move(info)}, [this, machine](std::optional<control::Answer> answer) {
    if (!answer) return timeline.after(boot_retry, [this, machine] { boot(machine); });
    const auto* registered = std::get_if<control::Registered>(&*answer);
    require(registered != nullptr, "control", "a node was not let in");
    require(!hosts.contains(registered->owner), "durable", "{} was given out twice", registered->owner);
    machines[machine].host =
        hosts.emplace(registered->owner, std::make_unique<Host>(*this, machine, *registered))
            .first->second.get();
  });
}

Host* World::random_host() { return random.pick(machines).host; }

Host* World::host_of(Owner owner) const {
  const auto found = hosts.find(owner);
  return found == hosts.end() ? nullptr : found->second.get();
}

void World::on_loss(Owner owner) { losses_.emplace(owner, never); }

void World::on_declared_dead(Owner owner) {
  oracle.on_node_gone(owner);
  losses_[owner] = std::max(timeline.now(), control_trouble_until_) + news_delay;
}

void World::on_control_trouble(Instant until) {
  control_trouble_until_ = std::max(control_trouble_until_, until);
  for (auto& [owner, settled] : losses_) {
    if (settled > timeline.now()) settled = std::max(settled, until + news_delay);
  }
}

uint32_t World::settled_losses() const {
  return std::ranges::count_if(losses_, [&](const auto& loss) { return loss.second <= timeline.now(); });
}

}  // namespace rt::sim
