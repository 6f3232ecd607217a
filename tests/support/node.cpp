#include "support/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/cluster_file.hpp"
#include "service/process.hpp"
#include "service/sockets.hpp"

namespace rt::test {
namespace {

service::ClusterInfo info_of(const Node& node) {
  const std::optional<service::ClusterInfo> info = service::find_cluster(service::Home(node.file("")));
  if (!info) throw Failure("the node " + node.name() + " is not running");
  return *info;
}

}  // namespace

Node::Node(const Sandbox& box, std::string name, std::string home, HostAccess access)
    : box_(&box), name_(std::move(name)), home_(std::move(home)), access_(std::move(access)) {}

NodeId Node::id() const { return info_of(*this).node; }
std::string Node::address() const { return info_of(*this).address; }
uint16_t Node::raylet_port() const { return service::Endpoint::parse(info_of(*this).raylet_address).port; }

Result Node::rt(const Words& arguments, const Environment& environment, Duration timeout) const {
  return rt_in_background(arguments, environment).wait(timeout);
}

Process Node::rt_in_background(const Words& arguments, const Environment& environment) const {
  Environment own = environment;
  own.emplace("RT_HOME", home_);
  return Process(joined(joined(access_.launcher, {Sandbox::rt_program()}), arguments), box_->options(own));
}

Json Node::json(const Words& arguments) const {
  return Json::parse(expect_success(arguments, rt(joined(arguments, {"--json"}))).out);
}

void Node::start(const Words& flags) const {
  const Words arguments = joined({"start", "--node-name", name_}, flags);
  expect_success(arguments, rt(arguments));
}

std::vector<ProcessEntry> Node::processes() const {
  const pid_t supervisor = service::lock_holder(service::Home(file(""))).value_or(0);
  if (supervisor == 0) return {};
  std::vector<ProcessEntry> entries{{supervisor, process_name(supervisor)}};
  for (const pid_t pid : service::descendants(supervisor)) entries.push_back({pid, process_name(pid)});
  return entries;
}

pid_t Node::service(std::string_view name) const {
  pid_t found = 0;
  // A worker has the raylet's name for a moment while it is spawned, and a parent is listed before its child.
  for (const ProcessEntry& process : processes()) {
    if (found == 0 && process.name == name) found = process.pid;
  }
  return found;
}

void Node::signal_all(int signal) const {
  for (const ProcessEntry& process : processes()) ::kill(process.pid, signal);
}

void Node::pause() const { signal_all(SIGSTOP); }
void Node::resume() const { signal_all(SIGCONT); }

void Node::kill() const {
  // Stopped first, none can tell the cluster or restart another.
  pause();
  const std::vector<ProcessEntry> victims = processes();
  for (const ProcessEntry& process : victims) ::kill(process.pid, SIGKILL);
  const auto lives = [](const ProcessEntry& process) { return is_alive(process.pid); };
  if (!wait_until([&] { return std::ranges::none_of(victims, lives); }))
    throw Failure("the node " + name_ + " does not die");
}

bool Node::kill_service(std::string_view name) const {
  const pid_t pid = service(name);
  return pid != 0 && ::kill(pid, SIGKILL) == 0 && wait_until([&] { return !is_alive(pid); });
}

Node head_of(const Sandbox& box) { return {box, "head", box.home()}; }

Node add_node(const Sandbox& box, const std::string& name, const Words& flags) {
  const Node head = head_of(box);
  Node node(box, name, box.path("node-" + name));
  node.start(joined({"--address", head.address(), "--token-file", head.file("token")}, flags));
  return node;
}

}  // namespace rt::test
