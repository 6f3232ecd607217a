#include "support/hosts.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "base/failure.hpp"

namespace rt::test {
namespace {

/// A process that sets up new namespaces and keeps them. They go when it and all that entered them have gone.
Process keep_namespaces(const Sandbox& box, const std::string& setup) {
  Process keeper(
      {"unshare", "--net", "--mount", "--uts", "sh", "-ec", setup + "\necho ready; exec sleep infinity"},
      box.options());
  if (!keeper.wait_for_output("ready")) throw Failure("cannot make a host: " + keeper.err());
  return keeper;
}

Words entering(pid_t keeper) {
  return {"nsenter", "--target", std::to_string(keeper), "--net", "--mount", "--uts", "--wd"};
}

void run_inside(pid_t keeper, const std::string& script) {
  expect_success({script}, run(joined(entering(keeper), {"sh", "-ec", script})));
}

std::string host_setup(const std::string& name, int number, const std::string& folder, pid_t hub,
                       const std::string& link) {
  // The decoys come first, so that whatever takes the first interface takes a wrong one.
  return fmt::format(R"(
    hostname {0}
    mkdir -p '{2}'
    mount -t tmpfs tmpfs '{2}'
    mount -t tmpfs tmpfs /dev/shm
    cd '{2}'
    ip link set lo up
    ip link add docker0 up type bridge
    ip address add 172.17.0.1/16 dev docker0
    ip link add overlay0 up type vxlan id 7 dstport 4789
    ip address add 10.244.{1}.1/24 dev overlay0
    ip link add {4} up type veth peer name cable{1} netns {3}
    ip address add 10.77.0.{1}/24 dev {4}
    if [ -e /proc/net/if_inet6 ]; then ip address add fd77::{1}/64 dev {4} nodad; fi)",
                     name, number, folder, hub, link);
}

}  // namespace

bool may_make_hosts() {
  static const bool may = [] {
    const bool works =
        run({"sh", "-c", "unshare --net --mount --uts ip link add hub type bridge"}).status == 0;
    if (!works)
      std::puts("SKIPPED: the tests that need hosts, since this user cannot make network namespaces");
    return works;
  }();
  return may;
}

Host::Host(const Sandbox& box, const std::string& name, int number, pid_t hub, const std::string& link)
    : number_(number),
      hub_(hub),
      folder_(box.path("host")),
      keeper_(keep_namespaces(box, host_setup(name, number, folder_, hub, link))),
      access_{entering(keeper_.pid()), fmt::format("/proc/{}/root", keeper_.pid())},
      node_(box, name, folder_ + "/home", access_) {
  run_inside(hub_, fmt::format("ip link set cable{} up master hub", number_));
}

void Host::shell(const std::string& script) const { run_inside(keeper_.pid(), script); }

void Host::set_plugged(bool is_plugged) const {
  run_inside(hub_, fmt::format("ip link set cable{} {}", number_, is_plugged ? "master hub" : "nomaster"));
}

Words Host::prepare_to_join(const Host& head, const std::string& address) const {
  replace_file(file("rt-token"), read_file(head.node().file("token")), 0600, Durable::no);
  return {"--address", address, "--token-file", "rt-token"};
}

Network::Network() : hub_(keep_namespaces(*this, "ip link add hub up type bridge")) {}

const Host& Network::add_host(const std::string& name, const std::string& link) {
  return hosts_.emplace_back(*this, name, static_cast<int>(hosts_.size()) + 1, hub_.pid(), link);
}

}  // namespace rt::test
