#include "network/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::network {
namespace {

constexpr size_t max_named_pairs = 5;

/// One site's attempt to reach a port of another, by any of several interfaces.
struct Trial {
  size_t from = 0;
  size_t to = 0;
  uint16_t port = 0;
  std::vector<Interface> ways;
  std::vector<Reach> reaches;

  /// Past the end if none succeeded.
  size_t best() const { return std::ranges::find_if(reaches, &Reach::succeeded) - reaches.begin(); }
  bool succeeded() const { return best() < reaches.size(); }
};

void run(std::vector<Trial>& trials, const std::vector<Site>& sites, const Prober& prober) {
  std::vector<std::vector<Target>> targets(sites.size());
  for (uint32_t i = 0; i < trials.size(); ++i) {
    const Trial& trial = trials[i];
    for (const Interface& way : trial.ways)
      targets[trial.from].push_back({way.address, trial.port, sites[trial.to].greeting, i});
  }
  const std::vector<std::vector<Reach>> reaches = prober(targets);
  std::vector<size_t> taken(sites.size());
  for (Trial& trial : trials) {
    while (trial.reaches.size() < trial.ways.size())
      trial.reaches.push_back(reaches.at(trial.from).at(taken[trial.from]++));
  }
}

std::string describe_failure(const Trial& failed, const std::vector<Trial>& trials,
                             const std::vector<Site>& sites) {
  const std::string& from = sites[failed.from].name;
  const std::string& to = sites[failed.to].name;
  const bool way_back_is_open = std::ranges::any_of(trials, [&](const Trial& each) {
    return each.from == failed.to && each.to == failed.from && each.succeeded();
  });
  std::string text = fmt::format("{} cannot reach {} on port {}", from, to, failed.port);
  if (way_back_is_open) text += fmt::format(", though {} reaches {}", to, from);
  for (size_t i = 0; i < failed.ways.size(); ++i)
    text += fmt::format("\n  at {} ({}): {}", failed.ways[i].address, failed.ways[i].name,
                        failed.reaches[i].error);
  if (failed.ways.empty()) text += fmt::format("\n  {} has no address that {} does not have too", to, from);
  return text;
}

void expect_success(const std::vector<Trial>& trials, const std::vector<Site>& sites) {
  std::vector<std::string> failures;
  size_t count = 0;
  for (const Trial& trial : trials) {
    if (!trial.succeeded() && ++count <= max_named_pairs)
      failures.push_back(describe_failure(trial, trials, sites));
  }
  if (count == 0) return;
  if (count > max_named_pairs)
    failures.push_back(fmt::format("and so it is for {} more", count - max_named_pairs));
  throw Failure(
      join(failures, "\n") +
      "\n  allow TCP between these hosts in their firewalls; `rt doctor` tries every interface and port");
}

Interface interface_with(const std::string& address, const Site& site, const Site& anchor) {
  const auto found = std::ranges::find(site.presence.interfaces, address, &Interface::address);
  if (found != site.presence.interfaces.end()) return *found;
  throw Failure(
      fmt::format("{} reaches {} from the address {}, which is on none of the interfaces that it may use\n"
                  "  leave out --network-interface, or name interfaces that are on one network",
                  site.name, anchor.name, address));
}

/// The first `sites.size() - 1` trials are those toward the anchor.
std::vector<Interface> choose(const std::vector<Trial>& trials, const std::vector<Site>& sites) {
  const auto way_to = [&](size_t site, const std::string& address) -> const Reach* {
    const Trial& trial = trials[site - 1];
    const size_t index = std::ranges::find(trial.ways, address, &Interface::address) - trial.ways.begin();
    return index < trial.ways.size() && trial.reaches[index].succeeded() ? &trial.reaches[index] : nullptr;
  };
  const auto callers = [&](const Interface& interface) {
    size_t count = 0;
    for (size_t i = 1; i < sites.size(); ++i) count += way_to(i, interface.address) != nullptr ? 1 : 0;
    return count;
  };
  std::vector<Interface> chosen{*std::ranges::max_element(sites[0].presence.interfaces, {}, callers)};
  for (size_t i = 1; i < sites.size(); ++i) {
    // If it has taken another way, the trial of the pairs shows whether this one works too.
    const Reach* reach = way_to(i, chosen[0].address);
    if (reach == nullptr) reach = &trials[i - 1].reaches[trials[i - 1].best()];
    chosen.push_back(interface_with(reach->from, sites[i], sites[0]));
  }
  return chosen;
}

}  // namespace

std::vector<Interface> ways(const Presence& from, const Presence& to) {
  std::vector<Interface> found = to.interfaces;
  if (from.stack == to.stack) return found;
  std::erase_if(found, [&](const Interface& each) {
    return std::ranges::count(from.interfaces, each.address, &Interface::address) > 0;
  });
  return found;
}

std::vector<Interface> survey(const std::vector<Site>& sites, const Prober& prober) {
  const size_t count = sites.size();
  if (std::ranges::all_of(sites,
                          [&](const Site& site) { return site.presence.stack == sites[0].presence.stack; }))
    return std::vector<Interface>(count, {"lo", service::loopback_host});

  std::vector<Trial> trials;
  const auto try_all_ways = [&](size_t from, size_t to) {
    trials.push_back({from, to, sites[to].ports.front(), ways(sites[from].presence, sites[to].presence)});
  };
  for (size_t i = 1; i < count; ++i) try_all_ways(i, 0);
  for (size_t i = 1; i < count; ++i) try_all_ways(0, i);
  run(trials, sites, prober);
  expect_success(trials, sites);
  std::vector<Interface> chosen = choose(trials, sites);

  trials.clear();
  for (size_t from = 0; from < count; ++from) {
    for (size_t step = 1; step < count; ++step) {
      const size_t to = (from + step) % count;
      if (from != 0 && to != 0 && step > max_probed_peers) continue;
      for (const uint16_t port : sites[to].ports) trials.push_back({from, to, port, {chosen[to]}});
    }
  }
  run(trials, sites, prober);
  expect_success(trials, sites);
  return chosen;
}

std::string reach_from_here(const std::string& name, const Site& site, Duration timeout) {
  const std::vector<Site> sites{{name, own_presence()}, site};
  if (sites[0].presence.stack == site.presence.stack) return service::loopback_host;
  std::vector<Trial> trials;
  trials.reserve(site.ports.size());
  for (const uint16_t port : site.ports)
    trials.push_back({0, 1, port, ways(sites[0].presence, site.presence)});
  run(trials, sites, [&](const auto& targets) { return std::vector(1, probe(targets[0], timeout)); });
  expect_success(trials, sites);
  return trials[0].ways[trials[0].best()].address;
}

}  // namespace rt::network
