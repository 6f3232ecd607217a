#pragma once

#include <functional>

#include "deputy.hpp"
#include "engine.hpp"
#include "signal.hpp"
#include "wire/control.capnp.h"
#include "wire/link.hpp"

namespace rt::raylet {

/// This node as the control store has registered it, and the link on which it did.
struct Membership {
  kj::Own<wire::Link> link;
  Owner owner;
  std::string cluster_id;
  std::string name;
  /// What the node advertises.
  std::string address;
};

/// The node's link to the control store. It is dialled again whenever it is lost, for as long as it takes.
class ControlLink final : kj::TaskSet::ErrorHandler {
 public:
  using Call = std::function<kj::Promise<void>(proto::Control::Client)>;

  ControlLink(kj::AsyncIoContext& io, wire::Identity& identity, std::string address, Engine& engine,
              Deputy& deputy);

  /// Call it once, before anything below. `raylet` is what the control store calls.
  void begin(Membership membership, proto::Raylet::Client raylet);
  /// Lets go of `raylet`, and of all that was reached through it.
  void close();

  Owner owner() const { return owner_; }
  const std::string& cluster_id() const { return cluster_id_; }
  /// Where the head was last reached, with a numeric host.
  const std::string& head() const { return head_; }
  kj::Promise<void> when_down() { return is_up() ? went_down_.next() : kj::READY_NOW; }
  kj::Promise<void> after(Duration delay);

  /// Does nothing while the link is down, since the node then asks again.
  void ask(const node::AskControl& question);
  /// Calls `then` once the node has heard the answer to a heartbeat, or the link is down.
  void after_next_pulse(std::function<void()> then);
  /// Has the node declared dead, if the link is up.
  kj::Promise<void> leave();
  /// Makes the call once the link is up, and again until it is answered. So a repeat must be harmless.
  kj::Promise<void> persist(Call call);
  /// Likewise, for a call so large that heartbeats must not wait behind it.
  kj::Promise<void> persist_in_bulk(Call call, size_t known_bytes = 0);
  void fetch(const std::string& hash, const std::function<void(std::string_view, const std::string&)>& then);

 private:
  void taskFailed(kj::Exception&& error) override;
  bool is_up() const { return link_.get() != nullptr; }
  kj::Promise<capnp::Response<proto::Control::AskResults>> send(const control::talk::Question& question);
  void adopt(kj::Own<wire::Link> link);
  /// Does nothing if the link of that number has gone already.
  void drop(uint64_t link_number, const std::string& cause);
  kj::Promise<void> redial(Duration pause);
  kj::Promise<void> resume(kj::Own<wire::Link> link);

  kj::AsyncIoContext& io_;
  wire::Identity& identity_;
  std::string address_;
  Engine& engine_;
  Deputy& deputy_;
  Owner owner_;
  std::string cluster_id_;
  std::string head_;
  std::string last_complaint_;
  proto::Raylet::Client raylet_ = nullptr;
  kj::Own<wire::Link> link_;
  /// Rises with each loss, which makes the callbacks of an old link harmless.
  uint64_t link_number_ = 0;
  Signal came_up_;
  Signal went_down_;
  Signal pulsed_;
  std::optional<kj::TaskSet> tasks_;
};

}  // namespace rt::raylet
