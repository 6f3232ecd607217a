/// What the routes share: the link to the control store.
#pragma once

#include <optional>

#include "routes/routes.hpp"
#include "wire/control.capnp.h"
#include "wire/link.hpp"

namespace rt::routes {

struct Head {
  Head(kj::AsyncIoContext& loop, wire::Identity& own, std::string at)
      : io(loop), identity(own), address(std::move(at)) {}

  /// Calls on it wait for the dial.
  proto::Control::Client control();
  /// Through the control store, which waits a while for a raylet that is starting.
  proto::Raylet::Client raylet(uint32_t node);
  kj::Promise<void> after(Duration delay);

  kj::AsyncIoContext& io;
  wire::Identity& identity;
  std::string address;

  kj::Own<wire::Link> link;
  std::optional<proto::Control::Client> client;
  /// Forgets `client` when the dial fails or the link is lost.
  kj::Promise<void> watching = kj::READY_NOW;
};

}  // namespace rt::routes
