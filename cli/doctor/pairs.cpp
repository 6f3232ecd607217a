#include "doctor/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "launch/fleet.hpp"

namespace rt::cli {
namespace {

using network::Interface;
using network::Reach;
using network::Site;
using Verdict = Finding::Verdict;

std::vector<Interface> ways_between(const Site& from, const Site& to) {
  if (from.presence.stack == to.presence.stack) return {{"lo", service::loopback_host}};
  return network::ways(from.presence, to.presence);
}

/// All the others, or in a large cluster the nearest on either side, so that both directions are tried.
std::vector<size_t> peers_of(size_t own, size_t count) {
  std::vector<size_t> peers;
  for (size_t other = 0; other < count; ++other) {
    const size_t ahead = (other + count - own) % count;
    if (other != own && std::min(ahead, count - ahead) <= network::max_probed_peers / 2)
      peers.push_back(other);
  }
  return peers;
}

/// `reach` goes through the ways, and for each through the ports.
Finding judge_pair(const Site& from, const Site& to, std::vector<Reach>::const_iterator& reach) {
  std::vector<std::string> open;
  std::vector<std::string> shut;
  std::vector<std::string> partly;
  for (const Interface& way : ways_between(from, to)) {
    const auto end = reach + std::ssize(to.ports);
    const auto success = std::find_if(reach, end, [](const Reach& each) { return each.succeeded(); });
    std::vector<std::string> errors;
    for (size_t i = 0; i < to.ports.size(); ++i) {
      if (!reach[i].succeeded())
        errors.push_back(fmt::format("{} ({})", i == 0 ? "free ports" : fmt::format("port {}", to.ports[i]),
                                     reach[i].error));
    }
    if (success == end) {
      shut.push_back(fmt::format("{} at {}: {}", way.name, way.address, reach->error));
    } else {
      const auto own = std::ranges::find(from.presence.interfaces, success->from, &Interface::address);
      const std::string route = fmt::format("{} reaches {} at {}",
                                            own != from.presence.interfaces.end() ? own->name : success->from,
                                            way.name, way.address);
      errors.empty() ? open.push_back(route)
                     : partly.push_back(fmt::format("{}, but not on {}", route, join_with_and(errors)));
    }
    reach = end;
  }
  Finding finding{from.name + " -> " + to.name, "network", open.empty() ? Verdict::failed : Verdict::ok};
  if (!partly.empty()) {
    finding.fix =
        fmt::format("let those TCP ports through from {} to {}, in the firewalls of both and between them",
                    from.name, to.name);
  } else {
    finding.fix = fmt::format(
        "put {0} and {1} on one network, and let TCP through from {0} to {1}; check `ip route` and the "
        "firewalls of both",
        from.name, to.name);
  }
  if (!open.empty()) finding.fix.clear();
  open.insert(open.end(), partly.begin(), partly.end());
  for (const std::string& way : shut) open.push_back("not " + way);
  finding.detail = open.empty()
                       ? fmt::format("{} has no address that {} does not have too", to.name, from.name)
                       : join(open, "; ");
  return finding;
}

}  // namespace

std::vector<Finding> examine_pairs(const std::vector<Patient>& patients, Duration timeout) {
  std::vector<std::string> names;
  names.reserve(patients.size());
  for (const Patient& patient : patients) names.push_back(patient.site.name);
  std::vector<std::vector<Finding>> by_host(patients.size());
  launch::on_each_host(names, [&](size_t own) {
    const Site& from = patients[own].site;
    launch::Probe order{{}, timeout};
    for (const size_t peer : peers_of(own, patients.size())) {
      const Site& to = patients[peer].site;
      for (const Interface& way : ways_between(from, to)) {
        for (const uint16_t port : to.ports)
          order.targets.push_back(
              {way.address, port, to.greeting, static_cast<uint32_t>(order.targets.size())});
      }
    }
    const auto reaches = patients[own].agent->ask<std::vector<Reach>>(order, {});
    auto next = reaches.begin();
    for (const size_t peer : peers_of(own, patients.size()))
      by_host[own].push_back(judge_pair(from, patients[peer].site, next));
  });
  std::vector<Finding> findings;
  for (const std::vector<Finding>& some : by_host) findings.insert(findings.end(), some.begin(), some.end());
  return findings;
}

}  // namespace rt::cli
