#include "raylet_directory.hpp"

#include <memory>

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

void RayletDirectory::add(const Registered& node, proto::Raylet::Client raylet) {
  raylets_.insert_or_assign(node.owner.node, Entry{node.owner, node.address, kj::mv(raylet)});
  if (node.is_head) head_ = node.owner.node;
  announce_arrival_->fulfill();
  next_arrival_ = expect_arrival();
}

void RayletDirectory::remove(Owner owner) {
  const auto found = raylets_.find(owner.node);
  if (found != raylets_.end() && found->second.owner == owner) raylets_.erase(found);
}

kj::Promise<RayletDirectory::Entry> RayletDirectory::when_present(NodeId node) {
  const auto again = [this, node, arrival = std::make_shared<kj::Promise<void>>(next_arrival_.addBranch())] {
    return arrival->then([this, node] { return when_present(node); });
  };
  const auto found = raylets_.find(node == NodeId{} ? head_ : node);
  if (found == raylets_.end()) return again();
  // A capability whose link has closed shows it only when it is called.
  return found->second.raylet.helloRequest().send().then(
      [entry = found->second](auto&&) mutable { return kj::Promise<Entry>(kj::mv(entry)); },
      [again](kj::Exception&&) { return again(); });
}

kj::Promise<RayletDirectory::Entry> RayletDirectory::find(NodeId node) {
  return when_present(node).exclusiveJoin(
      timer_.afterDelay(wire::to_kj(max_wait_for_a_raylet)).then([]() -> kj::Promise<Entry> {
        return wire::refusal(
            "the node's raylet does not answer\n  see raylet.log in the `logs` folder of its RT_HOME");
      }));
}

void RayletDirectory::remove_log(const Forgotten& job) {
  const auto tell = [&](Entry& entry) {
    auto call = entry.raylet.removeLogRequest();
    call.setJob(number(job.job));
    call.send().detach([](kj::Exception&&) {});
  };
  if (const auto found = raylets_.find(job.node); found != raylets_.end()) tell(found->second);
  if (job.node != NodeId{}) return;
  // An entrypoint's runs are on the node of its shell, which the record does not name.
  for (auto& [node, entry] : raylets_) tell(entry);
}

}  // namespace rt::control
