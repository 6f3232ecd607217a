#include "launch/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <map>

#include "base/text.hpp"
#include "service/process.hpp"
#include "wire/token.hpp"

namespace rt::launch {
namespace {

using network::Reach;
using network::Site;

constexpr size_t max_named_hosts = 8;
/// What follows a probe is given this much past the limit, so that the probe's own verdict is what the user
/// sees.
constexpr Duration time_to_report = 1s;

std::string listed(std::vector<std::string> names) {
  if (names.size() > max_named_hosts) {
    const size_t more = names.size() - max_named_hosts + 1;
    names.resize(max_named_hosts - 1);
    names.push_back(fmt::format("{} more", more));
  }
  return join_with_and(names);
}

Site open_ports(Agent& agent, bool is_head, const FleetOptions& options, const TimeLimit& limit) {
  Listen order{{options.node_port}, {"--node-port"}, options.interfaces};
  if (is_head) {
    order.ports.insert(order.ports.begin(), options.head_port);
    order.flags.insert(order.flags.begin(), "--port");
    if (options.node_port == 0 && options.head_port != 0) order.ports.back() = options.head_port + 1;
  }
  const auto open = agent.ask<Listening>(order, limit);
  return {agent.login().name, open.presence, open.ports, open.greeting};
}

std::vector<Reach> probe_from(Agent& agent, const std::vector<network::Target>& targets,
                              const TimeLimit& limit) {
  const Duration timeout = limit.for_probes();
  return agent.ask<std::vector<Reach>>(
      Probe{targets, timeout},
      {std::max<Duration>(limit.length, Clock::now() + timeout + time_to_report - limit.start), limit.start});
}

/// Two clusters of one user may share a host, and hosts may share their folders.
std::string home_name(const std::string& host, const FleetOptions& options) {
  constexpr size_t digits = 8;
  return host + "-" + wire::sha256("home of " + options.token).substr(0, digits);
}

Started start(Agent& agent, service::Settings settings, const FleetOptions& options, const TimeLimit& limit) {
  if (settings.home.empty()) settings.home = home_name(agent.login().name, options);
  settings.is_private = options.is_private;
  if (settings.node.name.empty()) settings.node.name = agent.login().name;
  return agent.ask<Started>(
      Start{service::to_arguments(settings), options.token, agent.login().kind == Login::Kind::slurm}, limit);
}

service::Settings joining(const service::NodeSettings& node, const service::Endpoint& head,
                          const FleetOptions& options, bool admits_others) {
  return {.address = head.text(),
          .node = node,
          .raylet_address = service::Endpoint{admits_others ? service::all_hosts : service::loopback_host,
                                              options.node_port}
                                .text(),
          .joins = true};
}

}  // namespace

void on_each_host(const std::vector<std::string>& names, const std::function<void(size_t)>& work) {
  std::vector<std::future<void>> results;
  results.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) results.push_back(std::async(std::launch::async, work, i));
  std::vector<std::pair<std::string, std::vector<std::string>>> failures;
  for (size_t i = 0; i < names.size(); ++i) {
    try {
      results[i].get();
    } catch (const Failure& failure) {
      const std::string cause = failure.what();
      auto same = std::ranges::find_if(failures, [&](const auto& each) { return each.first == cause; });
      if (same == failures.end()) same = failures.insert(same, {cause, {}});
      same->second.push_back(names[i]);
    }
  }
  std::vector<std::string> lines;
  std::vector<std::string> rest;
  for (const auto& [cause, hosts] : failures) {
    if (lines.size() < max_named_hosts) {
      lines.push_back(fmt::format("{} {}: {}", hosts.size() == 1 ? "host" : "hosts", listed(hosts), cause));
    } else {
      rest.insert(rest.end(), hosts.begin(), hosts.end());
    }
  }
  if (!rest.empty()) lines.push_back(listed(rest) + " failed too; `rt doctor` shows each");
  if (!lines.empty()) throw Failure(join(lines, "\n"));
}

Fleet::Fleet(std::vector<Recruit> recruits, const FleetOptions& options, TimeLimit& limit) {
  log_in(recruits, options, limit);
  std::vector<std::string> names;
  names.reserve(recruits.size());
  for (const Recruit& recruit : recruits) names.push_back(recruit.login.name);
  options.trace("logged in to " + listed(names));

  std::vector<Site> sites(names.size());
  on_each_host(names, [&](size_t i) { sites[i] = open_ports(*members_[i].agent, i == 0, options, limit); });
  auto from_here = std::async(std::launch::async, [&] {
    return network::reach_from_here("this host", sites[0], limit.for_probes());
  });
  const std::vector<network::Interface> chosen = network::survey(sites, [&](const auto& targets) {
    std::vector<std::vector<Reach>> reaches(names.size());
    on_each_host(names, [&](size_t i) { reaches[i] = probe_from(*members_[i].agent, targets[i], limit); });
    return reaches;
  });
  const std::string head_host = from_here.get();
  for (size_t i = 0; i < names.size(); ++i) {
    members_[i].interface = chosen[i];
    options.trace(fmt::format("{} is reached at {} ({})", names[i], chosen[i].address, chosen[i].name));
  }

  const bool admits_others =
      options.may_grow || chosen[0].name != "lo" || head_host != service::loopback_host;
  const std::string bound = admits_others ? service::all_hosts : service::loopback_host;
  service::Settings head{
      .home = members_[0].agent->is_here() ? options.own_home : "",
      .address = service::Endpoint{bound, options.head_port}.text(),
      .dashboard_address =
          options.is_private ? "" : service::Endpoint{service::loopback_host, options.dashboard_port}.text(),
      .node = recruits[0].node,
      .raylet_address =
          service::Endpoint{bound,
                            options.head_port + options.node_port == 0 ? uint16_t{0} : sites[0].ports[1]}
              .text()};
  on_each_host({names[0]},
               [&](size_t) { members_[0].started = start(*members_[0].agent, head, options, limit); });
  const uint16_t port = members_[0].started.head_port;
  address_ = service::Endpoint{head_host, port}.text();
  on_each_host(names, [&](size_t i) {
    if (i == 0) return;
    service::Settings settings = joining(recruits[i].node, {chosen[0].address, port}, options, admits_others);
    // A job's node must not outlive it, whatever becomes of the launcher.
    settings.is_tied = recruits[i].login.kind == Login::Kind::slurm;
    members_[i].started = start(*members_[i].agent, settings, options, limit);
  });
  options.trace("the head is at " + address_ + ", and all have joined");
}

void Fleet::log_in(std::vector<Recruit>& recruits, const FleetOptions& options, TimeLimit& limit) {
  service::allow_many_files();
  std::vector<std::string> names;
  names.reserve(recruits.size());
  for (const Recruit& recruit : recruits) names.push_back(recruit.login.name);
  members_.resize(recruits.size());
  std::vector<TimeLimit> limits(recruits.size(), limit);
  on_each_host(names, [&](size_t i) {
    members_[i].agent = std::make_unique<Agent>(recruits[i].login, options.agent, limits[i]);
  });
  limit = *std::ranges::max_element(limits, {}, &TimeLimit::start);
  std::map<std::string, std::string> name_of;
  for (const Member& member : members_) {
    const Login& login = member.agent->login();
    const auto [first, is_new] = name_of.try_emplace(member.agent->hello().host_key, login.name);
    // Slurm's nodes have grants of their own, and so may share a host.
    if (!is_new && login.kind != Login::Kind::slurm)
      throw Failure(fmt::format("{} and {} are one host\n  name it once, with all its slots", first->second,
                                login.name));
  }
  const auto here =
      std::ranges::find_if(members_, [](const Member& member) { return member.agent->is_here(); });
  if (here == members_.end()) return;
  const auto own = recruits.begin() + (here - members_.begin());
  std::rotate(recruits.begin(), own, own + 1);
  std::rotate(members_.begin(), here, here + 1);
}

Fleet::~Fleet() {
  // They then stop at the same time, and each is waited for as it is destroyed.
  for (const Member& member : members_) member.agent->dismiss();
}

void Fleet::keep() {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const Member& member : members_) names.push_back(member.agent->login().name);
  on_each_host(names, [&](size_t i) {
    members_[i].agent->ask<Done>(Keep{}, {});
    members_[i].agent->let_go();
  });
}

Started enlist(Agent& agent, const service::NodeSettings& node, const std::vector<uint16_t>& head_ports,
               const FleetOptions& options, const TimeLimit& limit) {
  const std::vector<Site> sites{{"the head", network::own_presence(options.interfaces), head_ports},
                                open_ports(agent, false, options, limit)};
  const std::vector<network::Interface> chosen = network::survey(sites, [&](const auto& targets) {
    auto own = std::async(std::launch::async, [&] { return network::probe(targets[0], limit.for_probes()); });
    std::vector<Reach> theirs = probe_from(agent, targets[1], limit);
    return std::vector{own.get(), theirs};
  });
  service::Settings settings = joining(node, {chosen[0].address, head_ports.at(0)}, options, true);
  settings.is_tied = true;
  return start(agent, settings, options, limit);
}

}  // namespace rt::launch
