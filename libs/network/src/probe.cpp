#include "network/probe.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <random>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/process.hpp"

namespace rt::network {
namespace {

constexpr Duration wait_for_better = 50ms;
/// Past this many, the oldest caller is dropped.
constexpr size_t max_callers = 512;

std::string cause_of(int error) {
  if (error == ECONNREFUSED) return "refused";
  if (error == EHOSTUNREACH || error == ENETUNREACH) return "no route";
  if (error == EPERM || error == EACCES) return "forbidden by the caller's own firewall";
  return std::strerror(error);
}

/// One target's progress.
struct Call {
  Fd socket;
  bool is_connected = false;
  std::string heard;
  Reach reach;

  void end(std::string error) {
    if (error.empty()) reach.from = service::local_host(socket);
    reach.error = std::move(error);
    // A reset leaves nothing in TIME_WAIT, so any program can bind the greeter's port next.
    const linger abrupt{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt);
    socket = {};
  }

  void advance(const std::string& greeting) {
    if (!std::exchange(is_connected, true)) {
      int error = 0;
      socklen_t size = sizeof error;
      ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
      if (error != 0 || greeting.empty()) end(error != 0 ? cause_of(error) : "");
      return;
    }
    std::array<char, 64> chunk;
    const ssize_t count = ::read(socket.get(), chunk.data(), chunk.size());
    if (count > 0) heard.append(chunk.data(), count);
    if (heard == greeting) return end("");
    if (count <= 0 || !greeting.starts_with(heard)) end("something else answers there");
  }
};

}  // namespace

Presence own_presence(const std::vector<std::string>& names, const std::string& toward) {
  struct stat stack {};
  ::stat("/proc/self/ns/net", &stack);
  const std::string boot = try_read_file("/proc/sys/kernel/random/boot_id").value_or("");
  Presence own{fmt::format("{}/{}", trim(boot), stack.st_ino), service::interfaces()};
  if (names.empty()) {
    // Connecting a datagram socket sends nothing: it only asks the kernel for a route.
    const service::Dial route = service::start_dial({toward, 1}, SOCK_DGRAM);
    const std::string source = route.error == 0 ? service::local_host(route.socket) : "";
    std::ranges::stable_partition(own.interfaces,
                                  [&](const Interface& each) { return each.address == source; });
    return own;
  }
  own.interfaces.push_back({"lo", service::loopback_host});
  std::vector<Interface> chosen;
  for (const std::string& name : names)
    std::ranges::copy_if(own.interfaces, back_inserter(chosen),
                         [&](const Interface& each) { return each.name == name; });
  if (!chosen.empty()) return {own.stack, chosen};
  std::vector<std::string> known;
  for (const Interface& each : own.interfaces) {
    if (std::ranges::count(known, each.name) == 0) known.push_back(each.name);
  }
  throw Failure(
      fmt::format("it has no interface {} with an address; it has {}\n"
                  "  leave out --network-interface, or give it a name for each host, as in eth0,ens3",
                  join(names, " or "), join_with_and(known)));
}

Greeter::Greeter(const service::Endpoint& at, std::string greeting, std::string_view flag)
    : listening_(service::listen_on(at, flag)), greeting_(std::move(greeting)) {
  ::fcntl(listening_.socket.get(), F_SETFL, O_NONBLOCK);
  thread_ = std::thread([this] { serve(); });
}

Greeter::~Greeter() {
  write_all(stop_.write.get(), "x");
  thread_.join();
}

void Greeter::serve() const {
  // Callers hang up first.
  std::vector<Fd> callers;
  while (true) {
    std::vector<pollfd> watched{{stop_.read.get(), POLLIN}, {listening_.socket.get(), POLLIN}};
    for (const Fd& caller : callers) watched.push_back({caller.get(), POLLIN});
    ::poll(watched.data(), watched.size(), -1);
    if (watched[0].revents != 0) return;
    for (size_t i = 0; i < callers.size(); ++i) {
      if (watched[i + 2].revents != 0) callers[i] = {};
    }
    std::erase_if(callers, [](const Fd& caller) { return !caller; });
    Fd caller(::accept4(listening_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!caller) continue;
    ::send(caller.get(), greeting_.data(), greeting_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (callers.size() == max_callers) callers.erase(callers.begin());
    callers.push_back(std::move(caller));
  }
}

std::string new_greeting() {
  std::random_device random;
  return fmt::format("rt-{:08x}{:08x}", random(), random());
}

std::vector<Reach> probe(const std::vector<Target>& targets, Duration timeout) {
  constexpr size_t few = 256;
  if (targets.size() > few) service::allow_many_files();
  const Instant deadline = Clock::now() + timeout;
  std::vector<Call> calls(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    service::Dial dial = service::start_dial({targets[i].address, targets[i].port}, SOCK_STREAM);
    calls[i].socket = std::move(dial.socket);
    if (dial.error != 0) calls[i].end(cause_of(dial.error));
  }
  // Of each group, the first target that answered and when.
  std::map<uint32_t, std::pair<size_t, Instant>> answered;
  for (bool is_waiting = true; is_waiting;) {
    const Instant now = Clock::now();
    Instant next = never;
    std::vector<pollfd> watched;
    for (size_t i = 0; i < calls.size(); ++i) {
      Call& call = calls[i];
      const auto rival = answered.find(targets[i].group);
      const bool has_rival = rival != answered.end();
      const Instant due =
          !has_rival ? deadline : rival->second.second + (i < rival->second.first ? wait_for_better : 0s);
      if (call.socket && due <= now)
        call.end(has_rival ? "not awaited" : "timed out after " + format_duration(timeout));
      if (call.socket) next = std::min(next, due);
      watched.push_back({call.socket.get(), static_cast<short>(call.is_connected ? POLLIN : POLLOUT)});
    }
    is_waiting = next != never;
    if (!is_waiting || ::poll(watched.data(), watched.size(), milliseconds_until(next)) <= 0) continue;
    for (size_t i = 0; i < calls.size(); ++i) {
      if (watched[i].revents == 0) continue;
      calls[i].advance(targets[i].greeting);
      if (calls[i].socket || !calls[i].reach.succeeded()) continue;
      size_t& best = answered.try_emplace(targets[i].group, i, Clock::now()).first->second.first;
      best = std::min(best, i);
    }
  }
  std::vector<Reach> reaches;
  reaches.reserve(calls.size());
  for (Call& call : calls) reaches.push_back(std::move(call.reach));
  return reaches;
}

}  // namespace rt::network
