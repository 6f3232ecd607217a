#pragma once

#include <functional>
#include <map>

#include "engine.hpp"
#include "wire/link.hpp"

namespace rt::raylet {

/// The links on which this node sends to others. What they send comes in on links of their own.
class Peers final : kj::TaskSet::ErrorHandler {
 public:
  /// `head` gives the control store's numeric address.
  Peers(kj::AsyncIoContext& io, wire::Identity& identity, Engine& engine, std::function<std::string()> head);
  ~Peers();

  void send(node::SendFrame frame);
  void drop(Owner peer);

 private:
  class Peer;
  void taskFailed(kj::Exception&&) override {}

  kj::AsyncIoContext& io_;
  wire::Identity& identity_;
  Engine& engine_;
  std::function<std::string()> head_;
  std::map<Owner, kj::Own<Peer>> peers_;
  /// Dropped links, until the loop's next turn: one may be dropped from within its own callback.
  kj::TaskSet closing_{*this};
};

}  // namespace rt::raylet
