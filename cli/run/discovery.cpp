#include "run/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gang/request.hpp"
#include "service/process.hpp"
#include "support/head_client.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

constexpr Duration script_interval = 1s;
/// Before a host that has failed is tried again.
constexpr Duration cooling_time = 10s;
constexpr Duration time_to_drain = 20s;

void warn_once(std::string& last, const std::string& warning) {
  if (std::exchange(last, warning) != warning) print_to_stderr("warning: " + warning + "\n");
}

}  // namespace

std::vector<launch::Host> Discovery::ask_script(const RunFlags& flags, int abandon) {
  const std::string printed = launch::output_of({flags.discovery_script}, flags.hosts.start_timeout, abandon);
  return launch::parse_host_lines(printed, "the output of " + flags.discovery_script);
}

Discovery::Discovery(const RunFlags& flags, launch::FleetOptions options, const wire::Token& token,
                     const launch::Started& head, const std::vector<launch::Host>& first)
    : flags_(flags),
      options_(std::move(options)),
      token_(token),
      head_ports_{head.head_port, head.node_port} {
  match(first);
  thread_ = std::thread([this] { follow_script(); });
}

Discovery::~Discovery() {
  is_ending_ = true;
  write_all(stop_.write.get(), "x");
  thread_.join();
  match({});
  for (Guest& guest : guests_) guest.thread.join();
}

void Discovery::follow_script() {
  std::string last_warning;
  while (!flags_.discovery_script.empty() &&
         !service::wait_readable(stop_.read.get(), Clock::now() + script_interval)) {
    try {
      match(ask_script(flags_, stop_.read.get()));
      last_warning.clear();
    } catch (const launch::Abandoned&) {
      return;
    } catch (const Failure& failure) {
      warn_once(last_warning, fmt::format("{}\n  the hosts stay as they are", failure.what()));
    }
  }
}

void Discovery::match(const std::vector<launch::Host>& hosts) {
  guests_.remove_if([](Guest& guest) {
    if (!guest.has_ended) return false;
    guest.thread.join();
    return true;
  });
  for (Guest& guest : guests_) {
    if (std::ranges::count(hosts, guest.host) == 0 && !std::exchange(guest.is_dismissed, true))
      write_all(guest.dismissal.write.get(), "x");
  }
  for (const launch::Host& host : hosts) {
    // A host whose slots have changed waits until its former node has gone.
    if (std::ranges::any_of(guests_, [&](const Guest& guest) { return guest.host.name() == host.name(); }))
      continue;
    Guest& guest = guests_.emplace_back();
    guest.host = host;
    guest.thread = std::thread([this, &guest] { keep_node(guest); });
  }
}

/// The gang then stops its ranks in good order, and the node ends of itself.
void Discovery::drain(launch::Agent& agent) const {
  try {
    HeadClient head(token_, service::Endpoint{service::loopback_host, head_ports_[0]}.text());
    const Json nodes = head.get("nodes");
    for (const Json& node : nodes.items()) {
      if (node["name"].text() == agent.login().name && node["state"].text() == "alive")
        head.call("POST",
                  fmt::format("nodes/{}/drain?within_ms={}", node["id"].integer(), time_to_drain / 1ms));
    }
    agent.persevere();
    agent.await_end(Clock::now() + time_to_drain);
  } catch (const Failure& failure) {
    options_.trace(fmt::format("{} did not drain: {}", agent.login().name, failure.what()));
  }
}

void Discovery::keep_node(Guest& guest) const {
  launch::FleetOptions options = options_;
  options.agent.abandon = guest.dismissal.read.get();
  service::NodeSettings node = flags_.cluster.node;
  node.flags.labels.emplace_back(gang::slots_label, std::to_string(guest.host.slots));
  std::ranges::sort(node.flags.labels);
  std::string last_warning;
  do {
    try {
      launch::TimeLimit limit{flags_.hosts.start_timeout};
      launch::Agent agent(launch::login_to(guest.host, flags_.hosts.ssh), options.agent, limit);
      launch::enlist(agent, node, head_ports_, options, limit);
      options.trace(guest.host.name() + " has joined");
      try {
        throw Failure(agent.await_end(never));
      } catch (const launch::Abandoned&) {
        if (!is_ending_) drain(agent);
        throw;
      }
    } catch (const launch::Abandoned&) {
      break;
    } catch (const std::exception& failure) {
      warn_once(last_warning, fmt::format("host {}: {}", guest.host.name(), failure.what()));
    }
  } while (!service::wait_readable(options.agent.abandon, Clock::now() + cooling_time));
  guest.has_ended = true;
}

}  // namespace rt::cli
