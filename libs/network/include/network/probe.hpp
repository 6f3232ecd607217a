/// Finding out by trial whether this host reaches another. Names of interfaces say nothing about that.
#pragma once

#include <thread>

#include "base/time.hpp"
#include "service/sockets.hpp"

namespace rt::network {

using service::Interface;

/// How a host appears on the network.
struct Presence {
  /// Equal for processes that share their interfaces, loopback included.
  std::string stack;
  /// The most promising first.
  std::vector<Interface> interfaces;
  auto fields() { return std::tie(stack, interfaces); }
};

/// With `names`, only those interfaces count, and having none of them is a Failure. Otherwise the one that
/// leads to the address `toward`, if that is given, comes first.
Presence own_presence(const std::vector<std::string>& names = {}, const std::string& toward = "");

/// Answers every call with a greeting, so that the caller knows whom it has reached.
class Greeter {
 public:
  /// Port 0 takes a free one. A Failure names the `flag` that sets it.
  Greeter(const service::Endpoint& at, std::string greeting, std::string_view flag);
  ~Greeter();

  uint16_t port() const { return listening_.endpoint.port; }

 private:
  void serve() const;

  service::Listening listening_;
  std::string greeting_;
  Pipe stop_;
  std::thread thread_;
};

/// Random text that no other greeter has.
std::string new_greeting();

struct Target {
  std::string address;
  uint16_t port = 0;
  /// Empty for a port where something else listens, so that connecting is all that is tried.
  std::string greeting;
  /// Targets of one group are alternatives, the best first. Once one answers, the others get only a moment.
  uint32_t group = 0;
  auto fields() { return std::tie(address, port, greeting, group); }
};

struct Reach {
  /// The address of this end, if the target was reached.
  std::string from;
  /// Why it was not, such as "refused".
  std::string error;
  bool succeeded() const { return error.empty(); }
  auto fields() { return std::tie(from, error); }
};

/// Dials all targets at once.
std::vector<Reach> probe(const std::vector<Target>& targets, Duration timeout);

}  // namespace rt::network
