#include "connections.hpp"

#include <algorithm>

#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

/// After a failed accept, which means that descriptors or memory ran out.
constexpr Duration accept_pause = 100ms;

}  // namespace

Connections::Connections(kj::AsyncIoContext& io, Fd listener, Serve serve)
    : timer_(io.provider->getTimer()),
      port_(io.lowLevelProvider->wrapListenSocketFd(listener.release(),
                                                    kj::LowLevelAsyncIoProvider::TAKE_OWNERSHIP)),
      serve_(std::move(serve)) {}

kj::Promise<void> Connections::accept_forever() {
  return kj::evalNow([this] { return port_->accept(); })
      .then([this](kj::Own<kj::AsyncIoStream> stream) { return admit(kj::mv(stream)); },
            [this](kj::Exception&&) { return timer_.afterDelay(wire::to_kj(accept_pause)); })
      .then([this] { return accept_forever(); });
}

bool Connections::make_room() {
  const auto oldest = std::ranges::find_if(
      open_, [](const Connection& each) { return !each.is_trusted && !each.canceler.isEmpty(); });
  if (oldest == open_.end()) return false;
  oldest->canceler.cancel("there are too many connections");
  return true;
}

kj::Promise<void> Connections::admit(kj::Own<kj::AsyncIoStream> stream) {
  if (open_.size() < max_open || make_room()) {
    const auto entry = open_.emplace(open_.end());
    tasks_.add(entry->canceler.wrap(kj::evalNow([&] { return serve_(kj::mv(stream), entry->is_trusted); }))
                   .attach(kj::defer([this, entry] { open_.erase(entry); })));
  }
  // A turn of the timer lets the open ones be heard, however fast new ones come.
  return timer_.afterDelay(0 * kj::SECONDS);
}

}  // namespace rt::dashboard
