#include "raylet_directory.hpp"

#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::control {
namespace {

constexpr Duration max_wait_for_a_raylet = 10s;

}  // namespace

kj::ForkedPromise<void> RayletDirectory::expect_arrival() {
  auto pair = kj::newPromiseAndFulfiller<void>();
  announce_arrival_ = kj::mv(pair.fulfiller);
  return pair.promise.fork();
}

void RayletDirectory::add(Owner owner, proto::Raylet::Client raylet) {
  raylets_.insert_or_assign(owner.node, Entry{owner, kj::mv(raylet)});
  if (!raylets_.contains(head_)) head_ = owner.node;
  announce_arrival_->fulfill();
  next_arrival_ = expect_arrival();
}

void RayletDirectory::remove(Owner owner) {
  const auto found = raylets_.find(owner.node);
  if (found != raylets_.end() && found->second.owner == owner) raylets_.erase(found);
}

kj::Promise<proto::Raylet::Client> RayletDirectory::when_present(NodeId node) {
  const auto found = raylets_.find(node == NodeId{} ? head_ : node);
  if (found != raylets_.end()) return found->second.raylet;
  return next_arrival_.addBranch().then([this, node] { return when_present(node); });
}

kj::Promise<proto::Raylet::Client> RayletDirectory::find(NodeId node) {
  return when_present(node).exclusiveJoin(
      timer_.afterDelay(wire::to_kj(max_wait_for_a_raylet)).then([]() -> kj::Promise<proto::Raylet::Client> {
        return wire::refusal(
            "the node's raylet is not running\n  see raylet.log in the `logs` folder of RT_HOME");
      }));
}

}  // namespace rt::control
