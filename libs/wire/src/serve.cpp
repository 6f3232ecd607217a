#include <capnp/rpc-twoparty.h>
#include <kj/compat/tls.h>

#include <algorithm>
#include <list>

#include "base/log.hpp"
#include "buffered_stream.hpp"
#include "transport.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::wire {
namespace {

/// Past this many unproven peers the oldest is dropped, so silent ones cannot use up the descriptors.
constexpr size_t max_handshakes = 256;
constexpr Duration handshake_timeout = 10s;
/// The pause after a failed accept, which means that descriptors or memory ran out.
constexpr Duration accept_pause = 100ms;
/// Strangers can cause these warnings, so they must not be able to fill the disk.
constexpr Duration min_time_between_warnings = 10s;

struct AcceptedLink {
  AcceptedLink(kj::Own<kj::AsyncIoStream> from, capnp::Capability::Client bootstrap)
      : stream(kj::mv(from)),
        network(*stream, capnp::rpc::twoparty::Side::SERVER, reader_options()),
        rpc(capnp::makeRpcServer(network, kj::mv(bootstrap))) {}

  kj::Own<kj::AsyncIoStream> stream;
  capnp::TwoPartyVatNetwork network;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> rpc;
};

class Server final : private kj::TaskSet::ErrorHandler {
 public:
  Server(kj::AsyncIoContext& io, Identity& identity, Fd listener, capnp::Capability::Client bootstrap,
         FrameHandler on_frame)
      : timer_(io.provider->getTimer()),
        identity_(identity),
        port_(io.lowLevelProvider->wrapListenSocketFd(listener.release(),
                                                      kj::LowLevelAsyncIoProvider::TAKE_OWNERSHIP)),
        bootstrap_(kj::mv(bootstrap)),
        on_frame_(std::move(on_frame)),
        links_(*this) {}

  kj::Promise<void> accept_forever() {
    return kj::evalNow([this] { return port_->accept(); })
        .then(
            [this](kj::Own<kj::AsyncIoStream> stream) -> kj::Promise<void> {
              const auto first = std::make_shared<kj::byte>();
              links_.add(kj::evalNow([&] {
                           return handshake(kj::mv(stream), first);
                         }).then([this, first](kj::Own<kj::AsyncIoStream> secure) {
                return carries_frames(*first) ? receive_frames(kj::mv(secure), on_frame_)
                                              : run(kj::mv(secure));
              }));
              return kj::READY_NOW;
            },
            [this](kj::Exception&& error) {
              taskFailed(kj::mv(error));
              return timer_.afterDelay(to_kj(accept_pause));
            })
        .then([this] { return accept_forever(); });
  }

 private:
  bool carries_frames(kj::byte first) const { return first == frames_mark && on_frame_; }

  /// Leaves the link's first byte in `first`.
  kj::Promise<kj::Own<kj::AsyncIoStream>> handshake(kj::Own<kj::AsyncIoStream> stream,
                                                    const std::shared_ptr<kj::byte>& first) {
    tune(*stream);
    if (handshakes_.size() >= max_handshakes) {
      const auto oldest = std::ranges::find_if(handshakes_, [](auto& entry) { return !entry.isEmpty(); });
      if (oldest != handshakes_.end()) oldest->cancel("too many peers have not finished their handshake");
    }
    const auto entry = handshakes_.emplace(handshakes_.end());
    kj::Promise<void> heard = stream->read(first.get(), 1);
    auto shaken = heard.then([this, first, stream = kj::mv(stream)]() mutable {
      return identity_.tls().wrapServer(carries_frames(*first) ? buffered(kj::mv(stream))
                                                               : with_first_byte(kj::mv(stream), *first));
    });
    auto secure = timer_.timeoutAfter(to_kj(handshake_timeout), kj::mv(shaken));
    return entry->wrap(kj::mv(secure)).attach(kj::defer([this, entry] { handshakes_.erase(entry); }));
  }

  kj::Promise<void> run(kj::Own<kj::AsyncIoStream> stream) {
    auto link = kj::heap<AcceptedLink>(kj::mv(stream), bootstrap_);
    return link->network.onDisconnect().attach(kj::mv(link));
  }

  void taskFailed(kj::Exception&& error) override {
    if (is_link_lost(error) || Clock::now() < next_warning_) return;
    next_warning_ = Clock::now() + min_time_between_warnings;
    log_warning("turned a connection away: " + message_of(error));
  }

  kj::Timer& timer_;
  Identity& identity_;
  kj::Own<kj::ConnectionReceiver> port_;
  capnp::Capability::Client bootstrap_;
  FrameHandler on_frame_;
  Instant next_warning_{};
  std::list<kj::Canceler> handshakes_;
  kj::TaskSet links_;
};

}  // namespace

kj::Promise<void> serve(kj::AsyncIoContext& io, Identity& identity, Fd listener,
                        capnp::Capability::Client bootstrap, FrameHandler on_frame) {
  auto server = kj::heap<Server>(io, identity, std::move(listener), kj::mv(bootstrap), std::move(on_frame));
  return server->accept_forever().attach(kj::mv(server)).eagerlyEvaluate(nullptr);
}

void introduce(proto::Service::HelloResults::Builder results) {
  results.setProtocol(protocol_version);
  results.setVersion(RT_VERSION);
}

}  // namespace rt::wire
