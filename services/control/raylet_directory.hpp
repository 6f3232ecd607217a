#pragma once

#include <kj/timer.h>

#include <map>

#include "base/ids.hpp"
#include "wire/raylet.capnp.h"

namespace rt::control {

/// The capabilities of the live raylets, through which the command line and the dashboard reach them.
class RayletDirectory {
 public:
  explicit RayletDirectory(kj::Timer& timer) : timer_(timer) {}

  void add(Owner owner, proto::Raylet::Client raylet);
  /// Leaves a later incarnation alone.
  void remove(Owner owner);
  /// Node 0 is the head's. It waits a while for a raylet that is starting.
  kj::Promise<proto::Raylet::Client> find(NodeId node);

 private:
  struct Entry {
    Owner owner;
    proto::Raylet::Client raylet;
  };

  kj::Promise<proto::Raylet::Client> when_present(NodeId node);
  kj::ForkedPromise<void> expect_arrival();

  kj::Timer& timer_;
  std::map<NodeId, Entry> raylets_;
  /// The first to register, since the supervisor starts it with the control store.
  NodeId head_{};
  kj::Own<kj::PromiseFulfiller<void>> announce_arrival_;
  kj::ForkedPromise<void> next_arrival_ = expect_arrival();
};

}  // namespace rt::control
