#pragma once

#include <kj/timer.h>

#include <map>

#include "control/events.hpp"
#include "wire/raylet.capnp.h"

namespace rt::control {

/// The capabilities of the live raylets, through which the command line and the dashboard reach them.
class RayletDirectory {
 public:
  struct Entry {
    Owner owner;
    std::string address;
    proto::Raylet::Client raylet;
  };

  explicit RayletDirectory(kj::Timer& timer) : timer_(timer) {}

  void add(const Registered& node, proto::Raylet::Client raylet);
  /// Leaves a later incarnation alone.
  void remove(Owner owner);
  bool has(NodeId node) const { return raylets_.contains(node); }
  /// Node 0 is the head's. It waits a while for a raylet that is starting, or has lost its link.
  kj::Promise<Entry> find(NodeId node);
  /// Does nothing if the node is away.
  void remove_log(const Forgotten& job);

 private:
  kj::Promise<Entry> when_present(NodeId node);
  kj::ForkedPromise<void> expect_arrival();

  kj::Timer& timer_;
  std::map<NodeId, Entry> raylets_;
  NodeId head_{};
  kj::Own<kj::PromiseFulfiller<void>> announce_arrival_;
  kj::ForkedPromise<void> next_arrival_ = expect_arrival();
};

}  // namespace rt::control
