#include <capnp/rpc-twoparty.h>
#include <fmt/core.h>
#include <kj/compat/tls.h>

#include "base/text.hpp"
#include "transport.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::wire {
namespace {

class DialledLink final : public Link {
 public:
  explicit DialledLink(kj::Own<kj::AsyncIoStream> stream)
      : stream_(kj::mv(stream)),
        network_(*stream_, capnp::rpc::twoparty::Side::CLIENT, reader_options()),
        rpc_(capnp::makeRpcClient(network_)),
        peer_(bootstrap()) {}

  capnp::Capability::Client peer() override { return peer_; }
  kj::Promise<void> when_lost() override { return network_.onDisconnect(); }

 private:
  capnp::Capability::Client bootstrap() {
    capnp::MallocMessageBuilder message(8);
    auto server = message.getRoot<capnp::rpc::twoparty::VatId>();
    server.setSide(capnp::rpc::twoparty::Side::SERVER);
    return rpc_.bootstrap(server);
  }

  kj::Own<kj::AsyncIoStream> stream_;
  capnp::TwoPartyVatNetwork network_;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> rpc_;
  capnp::Capability::Client peer_;
};

/// A client whose certificate is refused learns it only from its first call, so that call is part of
/// dialling.
kj::Promise<kj::Own<Link>> greet(kj::Own<kj::AsyncIoStream> stream) {
  kj::Own<Link> link = kj::heap<DialledLink>(kj::mv(stream));
  auto hello = link->peer().castAs<proto::Service>().helloRequest().send();
  return hello.then([link = kj::mv(link)](auto&& reply) mutable {
    if (reply.getProtocol() == protocol_version) return kj::mv(link);
    throw Failure(
        fmt::format("wrong version: it runs rt {} (protocol {}), and this is rt {} (protocol {})\n"
                    "  use one release for both",
                    read(reply.getVersion()), reply.getProtocol(), RT_VERSION, protocol_version));
  });
}

std::string cause_of(const kj::Exception& exception) {
  std::string message = message_of(exception);
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("Connection refused")) return "the connection was refused\n  is a cluster running there?";
  if (says("certificate") || says("unknown ca") || says("decrypt error")) {
    return "wrong token: that cluster has another\n  set RT_HOME to a folder with that cluster's `token` "
           "file";
  }
  if (says("SSL routines") && !is_link_lost(exception)) return "what listens there is not an rt head";
  if (is_link_lost(exception)) return "the other end closed the connection";
  if (says("DNS lookup failed")) return "the host's name is not known";
  return message;
}

}  // namespace

kj::Promise<kj::Own<Link>> connect(kj::AsyncIoContext& io, Identity& identity, const std::string& address,
                                   Duration timeout) {
  auto dial = kj::evalNow([&] { return io.provider->getNetwork().parseAddress(text(address)); })
                  .then([](kj::Own<kj::NetworkAddress> peer) { return peer->connect().attach(kj::mv(peer)); })
                  .then([&identity](kj::Own<kj::AsyncIoStream> stream) {
                    return identity.tls().wrapClient(kj::mv(stream), certificate_name);
                  })
                  .then([](kj::Own<kj::AsyncIoStream> stream) { return greet(kj::mv(stream)); });
  // The loop's own idea of now is stale if it has not run for a while.
  const kj::TimePoint deadline = kj::systemPreciseMonotonicClock().now() + to_kj(timeout);
  auto late = io.provider->getTimer().atTime(deadline).then([timeout]() -> kj::Promise<kj::Own<Link>> {
    return refusal("timed out after " + format_duration(timeout));
  });
  return dial.exclusiveJoin(kj::mv(late))
      .catch_([address](kj::Exception&& error) -> kj::Promise<kj::Own<Link>> {
        return refusal(fmt::format("cannot reach the cluster at {}: {}", address, cause_of(error)));
      });
}

}  // namespace rt::wire
