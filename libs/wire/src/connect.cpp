#include <capnp/rpc-twoparty.h>
#include <fmt/core.h>
#include <kj/compat/tls.h>
#include <netdb.h>

#include <array>
#include <memory>

#include "base/text.hpp"
#include "buffered_stream.hpp"
#include "transport.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::wire {
namespace {

std::string host_of(kj::AsyncIoStream& stream, void (kj::AsyncIoStream::*get_name)(sockaddr*, kj::uint*)) {
  sockaddr_storage address{};
  kj::uint size = sizeof address;
  (stream.*get_name)(reinterpret_cast<sockaddr*>(&address), &size);
  std::array<char, NI_MAXHOST> host{};
  ::getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host.data(), host.size(), nullptr, 0,
                NI_NUMERICHOST);
  return host.data();
}

/// Dropping a lookup would block the loop until the resolver answers, so it is always left to finish.
kj::Promise<kj::Own<kj::NetworkAddress>> look_up(kj::Network& network, const std::string& address) {
  auto pair = kj::newPromiseAndFulfiller<kj::Own<kj::NetworkAddress>>();
  auto& waiter = *pair.fulfiller;
  kj::evalNow([&] { return network.parseAddress(text(address)); })
      .then([&waiter](kj::Own<kj::NetworkAddress> found) { waiter.fulfill(kj::mv(found)); },
            [&waiter](kj::Exception&& error) { waiter.reject(kj::mv(error)); })
      .attach(kj::mv(pair.fulfiller))
      .detach([](kj::Exception&&) {});
  return kj::mv(pair.promise);
}

class DialledLink final : public Link {
 public:
  DialledLink(kj::Own<kj::AsyncIoStream> stream, Route route)
      : route_(std::move(route)),
        stream_(kj::mv(stream)),
        network_(*stream_, capnp::rpc::twoparty::Side::CLIENT, reader_options()),
        rpc_(capnp::makeRpcClient(network_)),
        peer_(bootstrap()) {}

  capnp::Capability::Client peer() override { return peer_; }
  kj::Promise<void> when_lost() override { return network_.onDisconnect(); }
  const std::string& local_host() const override { return route_.local_host; }
  const std::string& remote_host() const override { return route_.remote_host; }

 private:
  capnp::Capability::Client bootstrap() {
    capnp::MallocMessageBuilder message(8);
    auto server = message.getRoot<capnp::rpc::twoparty::VatId>();
    server.setSide(capnp::rpc::twoparty::Side::SERVER);
    return rpc_.bootstrap(server);
  }

  Route route_;
  kj::Own<kj::AsyncIoStream> stream_;
  capnp::TwoPartyVatNetwork network_;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> rpc_;
  capnp::Capability::Client peer_;
};

/// A client whose certificate is refused learns it only from its first call, so that call is part of
/// dialling.
kj::Promise<kj::Own<Link>> greet(kj::Own<kj::AsyncIoStream> stream, const Route& route) {
  kj::Own<Link> link = kj::heap<DialledLink>(kj::mv(stream), route);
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
  if (says("Connection refused"))
    return "the connection was refused\n  is a cluster running there, and if that is another host, was it "
           "started with --listen?";
  if (says("unreachable") || says("No route to host")) return "there is no route to that host";
  if (says("certificate") || says("unknown ca") || says("decrypt error")) {
    return "wrong token: that cluster has another\n  put that cluster's `token` file in RT_HOME, or join "
           "with --token-file";
  }
  if (says("SSL routines") && !is_link_lost(exception)) return "what listens there is not an rt head";
  if (is_link_lost(exception)) return "the other end closed the connection";
  if (says("DNS lookup failed")) return "the host's name is not known";
  return message;
}

}  // namespace

kj::Promise<kj::Own<kj::AsyncIoStream>> dial(kj::AsyncIoContext& io, Identity& identity,
                                             const std::string& address, Carrying carrying,
                                             const std::shared_ptr<Route>& route) {
  return look_up(io.provider->getNetwork(), address)
      .then([address, route](kj::Own<kj::NetworkAddress> peer) {
        if (const kj::String numeric = peer->toString(); address != numeric.cStr())
          route->resolved = fmt::format(" ({})", numeric.cStr());
        return peer->connect().attach(kj::mv(peer));
      })
      .then([&identity, carrying, route](kj::Own<kj::AsyncIoStream> stream) {
        tune(*stream);
        route->local_host = host_of(*stream, &kj::AsyncIoStream::getsockname);
        route->remote_host = host_of(*stream, &kj::AsyncIoStream::getpeername);
        if (carrying == Carrying::calls) return identity.tls().wrapClient(kj::mv(stream), certificate_name);
        kj::Promise<void> marked = stream->write(&frames_mark, 1);
        return marked.then([&identity, stream = kj::mv(stream)]() mutable {
          return identity.tls().wrapClient(buffered(kj::mv(stream)), certificate_name);
        });
      });
}

kj::Promise<void> in_time(kj::AsyncIoContext& io, kj::Promise<void> dialling, Duration timeout,
                          const std::string& whom_at, const std::shared_ptr<Route>& route) {
  // The loop's own idea of now is stale if it has not run for a while.
  const kj::TimePoint deadline = kj::systemPreciseMonotonicClock().now() + to_kj(timeout);
  auto late = io.provider->getTimer().atTime(deadline).then(
      [timeout]() -> kj::Promise<void> { return refusal("timed out after " + format_duration(timeout)); });
  return dialling.exclusiveJoin(kj::mv(late))
      .catch_([whom_at, route](kj::Exception&& error) -> kj::Promise<void> {
        return refusal(fmt::format("cannot reach {}{}: {}", whom_at, route->resolved, cause_of(error)));
      });
}

kj::Promise<kj::Own<Link>> connect(kj::AsyncIoContext& io, Identity& identity, const std::string& address,
                                   Duration timeout, const std::string& whom) {
  const auto route = std::make_shared<Route>();
  const auto link = std::make_shared<kj::Own<Link>>();
  auto greeted =
      dial(io, identity, address, Carrying::calls, route)
          .then([route](kj::Own<kj::AsyncIoStream> stream) { return greet(kj::mv(stream), *route); })
          .then([link](kj::Own<Link> made) { *link = kj::mv(made); });
  return in_time(io, kj::mv(greeted), timeout, whom + " at " + address, route).then([link] {
    return kj::mv(*link);
  });
}

}  // namespace rt::wire
