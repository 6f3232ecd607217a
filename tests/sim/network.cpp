#include "network.hpp"

#include "world.hpp"

namespace rt::sim {

void Network::send(Host& from, node::SendFrame frame) {
  ++frames;
  frame_bytes += frame.bytes.size();
  const Instant now = world_.timeline.now();
  const Ends ends{from.owner(), frame.peer};
  const Host* peer = world_.host_of(frame.peer);
  require(from.owner() != frame.peer, "protocol", "{} sends a frame to itself", frame.peer);
  require(peer == nullptr || peer->config().address == frame.address, "protocol", "{} is not at \"{}\"",
          frame.peer, frame.address);
  std::shared_ptr<Link>& link = links_[ends];
  if (!link) link = std::make_shared<Link>();
  // Its registration is still on the way to it, so it does not listen yet.
  if (peer == nullptr) return report_loss(ends, link, world_.latency());

  Instant arrival = std::max(link->last_arrival, now + world_.latency());
  for (const Partition& partition : partitions_) {
    const bool applies = (partition.from == everyone || partition.from == from.machine()) &&
                         (partition.to == everyone || partition.to == peer->machine());
    if (!applies || partition.until <= now) continue;
    arrival = std::max(arrival, partition.until);
    if (partition.swallows && !std::exchange(link->is_silent, true) && world_.random.percent(30))
      report_loss(ends, link, world_.random.between(1ms, 3s));
  }
  if (link->is_silent) return world_.timeline.note("{} -> {}: a frame is swallowed", ends.first, ends.second);
  link->last_arrival = arrival;
  world_.timeline.at(arrival,
                     [this, ends, link, machine = peer->machine(), bytes = std::move(frame.bytes)]() mutable {
                       arrive(ends, link, machine, std::move(bytes));
                     });
}

/// A later life of the peer has the same address, and so gets what was meant for the earlier one.
void Network::arrive(const Ends& ends, const std::shared_ptr<Link>& link, size_t machine, std::string bytes) {
  if (link->cut_at <= world_.timeline.now()) return;
  if (Host* host = world_.machines[machine].host) return host->on_frame(ends.first, std::move(bytes));
  link->cut_at = world_.timeline.now();
  link->is_silent = true;
  // A machine that has lost its power refuses nothing.
  if (world_.random.percent(60)) report_loss(ends, link, world_.latency());
}

void Network::report_loss(const Ends& ends, const std::shared_ptr<Link>& link, Duration delay) {
  link->is_silent = true;
  Host& sender = *world_.host_of(ends.first);
  sender.post(delay, [this, &sender, ends, link] {
    const auto found = links_.find(ends);
    if (found == links_.end() || found->second != link) return;
    links_.erase(found);
    sender.on_link_lost(ends.second);
  });
}

/// What was sent may still arrive, even after frames of the next link.
void Network::drop(const Host& from, Owner peer) {
  const auto link = links_.extract({from.owner(), peer});
  if (!link.empty() && world_.random.percent(50)) link.mapped()->cut_at = world_.timeline.now();
}

void Network::break_random_link() {
  if (links_.empty()) return;
  const auto& [ends, link] =
      *std::next(links_.begin(), static_cast<long>(world_.random.below(links_.size())));
  world_.timeline.note("FAULT the link from {} to {} breaks", ends.first, ends.second);
  link->cut_at = std::min(link->cut_at, world_.timeline.now() + world_.latency() / 2);
  link->is_silent = true;
  if (world_.random.percent(80)) report_loss(ends, link, world_.random.between(0ms, 50ms));
}

}  // namespace rt::sim
