#include "peers.hpp"

#include "service/sockets.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/raylet.capnp.h"

namespace rt::raylet {
namespace {

constexpr Duration dial_timeout = 5s;
/// What a call needs beside its bytes. With it the message takes one allocation.
constexpr uint64_t call_overhead_words = 4;

}  // namespace

class Peers::Peer final : kj::TaskSet::ErrorHandler {
 public:
  Peer(Peers& peers, Owner owner, const std::string& address) : peers_(peers), owner_(owner) {
    const auto dial = [&] {
      return wire::connect(peers.io_, peers.identity_, service::reachable_address(address, peers.head_()),
                           dial_timeout, "the node");
    };
    calls_.add(kj::evalNow(dial).then([this](kj::Own<wire::Link> link) { return on_up(kj::mv(link)); }));
  }

  void send(std::string bytes) {
    if (!raylet_) return unsent_.push_back(std::move(bytes));
    auto call = raylet_->frameRequest(
        capnp::MessageSize{bytes.size() / sizeof(capnp::word) + call_overhead_words, 0});
    call.setBytes(wire::data(bytes));
    calls_.add(call.send().ignoreResult());
  }

  bool is_dropped = false;

 private:
  kj::Promise<void> on_up(kj::Own<wire::Link> link) {
    if (is_dropped) return kj::READY_NOW;
    link_ = kj::mv(link);
    raylet_ = link_->peer().castAs<proto::Raylet>();
    for (std::string& bytes : std::exchange(unsent_, {})) send(std::move(bytes));
    return link_->when_lost().then([this] { on_lost("it closed the link"); });
  }

  void taskFailed(kj::Exception&& error) override {
    on_lost(wire::is_link_lost(error) ? "the link broke" : wire::message_of(error));
  }

  void on_lost(const std::string& cause) {
    if (is_dropped) return;
    peers_.drop(owner_);
    // What follows the first line is advice for someone who dials by hand.
    const std::string first_line = cause.substr(0, cause.find('\n'));
    peers_.engine_.tell([&](node::Node& node, Instant now) { node.on_link_lost(now, owner_, first_line); });
  }

  Peers& peers_;
  Owner owner_;
  /// The node bounds what it has sent and not had acknowledged.
  std::vector<std::string> unsent_;
  kj::Own<wire::Link> link_;
  std::optional<proto::Raylet::Client> raylet_;
  kj::TaskSet calls_{*this};
};

Peers::Peers(kj::AsyncIoContext& io, wire::Identity& identity, Engine& engine,
             std::function<std::string()> head)
    : io_(io), identity_(identity), engine_(engine), head_(std::move(head)) {}

Peers::~Peers() = default;

void Peers::send(node::SendFrame frame) {
  kj::Own<Peer>& peer = peers_[frame.peer];
  if (peer.get() == nullptr) peer = kj::heap<Peer>(*this, frame.peer, frame.address);
  peer->send(std::move(frame.bytes));
}

void Peers::drop(Owner peer) {
  auto entry = peers_.extract(peer);
  if (entry.empty()) return;
  entry.mapped()->is_dropped = true;
  closing_.add(kj::evalLater([] {}).attach(kj::mv(entry.mapped())));
}

}  // namespace rt::raylet
