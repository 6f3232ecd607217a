#include "peers.hpp"

#include "service/sockets.hpp"
#include "wire/errors.hpp"
#include "wire/frames.hpp"

namespace rt::raylet {
namespace {

constexpr Duration dial_timeout = 5s;

}  // namespace

class Peers::Peer {
 public:
  Peer(Peers& peers, Owner owner, const std::string& address) : peers_(peers), owner_(owner) {
    const auto dial = [&] {
      link.emplace(peers.io_, peers.identity_, service::reachable_address(address, peers.head_()),
                   dial_timeout);
      return link->when_lost();
    };
    watch_ = kj::evalNow(dial).eagerlyEvaluate([this](kj::Exception&& error) {
      on_lost(wire::is_link_lost(error) ? "the link broke" : wire::message_of(error));
    });
  }

  /// Unset if the address makes no sense. The node bounds what it has sent and not had acknowledged.
  std::optional<wire::FrameSender> link;
  bool is_dropped = false;

 private:
  void on_lost(const std::string& cause) {
    if (is_dropped) return;
    peers_.drop(owner_);
    // What follows the first line is advice for someone who dials by hand.
    const std::string first_line = cause.substr(0, cause.find('\n'));
    peers_.engine_.tell([&](node::Node& node, Instant now) { node.on_link_lost(now, owner_, first_line); });
  }

  Peers& peers_;
  Owner owner_;
  kj::Promise<void> watch_ = nullptr;
};

Peers::Peers(kj::AsyncIoContext& io, wire::Identity& identity, Engine& engine,
             std::function<std::string()> head)
    : io_(io), identity_(identity), engine_(engine), head_(std::move(head)) {}

Peers::~Peers() = default;

void Peers::send(node::SendFrame frame) {
  kj::Own<Peer>& peer = peers_[frame.peer];
  if (peer.get() == nullptr) peer = kj::heap<Peer>(*this, frame.peer, frame.address);
  if (peer->link) peer->link->send(std::move(frame.bytes));
}

void Peers::drop(Owner peer) {
  auto entry = peers_.extract(peer);
  if (entry.empty()) return;
  entry.mapped()->is_dropped = true;
  closing_.add(kj::evalLater([] {}).attach(kj::mv(entry.mapped())));
}

}  // namespace rt::raylet
