// A node's life: it registers, keeps asking, perhaps drains, and is declared dead.
#include <fmt/core.h>

#include "base/text.hpp"
#include "state.hpp"

namespace rt::control {
namespace {

void offer(State& state, const NodeRecord& node) {
  if (node.drain_within || state.roster.find(node.owner) != nullptr) return;
  const NodeInfo& info = node.info;
  state.roster.add({node.owner, info.name, info.address, info.resources, info.resources, info.labels});
}

void declare_dead(State& state, NodeId id, const std::string& cause) {
  NodeRecord node = *state.nodes.find(id);
  node.alive = false;
  node.ended_ms = state.date_ms;
  node.cause_of_death = cause;
  state.nodes.put(node, state.next.changes);
  state.nodes.forget_dead(state.bounds.dead_nodes, state.next.changes);
  state.watch.remove(id);
  state.roster.remove(node.owner);
  state.drain_deadlines.erase(node.owner);
  state.names.release_all_of(node.owner, state.next.changes);
  fail_jobs_of(
      state, node.owner,
      fmt::format("the job's node, {}, went away while the job was running: {}", node.info.name, cause));
  state.next.deaths.push_back({node.owner, node.info.name, cause});
}

Registered registered(const State& state, const NodeRecord& node) {
  return {node.owner, state.cluster, node.info.name, node.info.address, node.info.is_head};
}

bool is_name(const std::string& text) { return !text.empty() && text.size() <= limits::name_bytes; }

}  // namespace

void load_node(State& state, const NodeRecord& node) {
  state.nodes.load(node);
  if (!node.alive) return;
  offer(state, node);
  state.next.joined.push_back(node.owner);
  if (node.drain_within) state.next.drained.push_back(node.owner);
}

Answer on_request(State& state, RegisterNode& request) {
  NodeInfo& info = request.info;
  if (!is_name(info.name) || !is_name(info.key)) {
    return Refused{fmt::format("a node needs a name and a key, of 1 to {} bytes each", limits::name_bytes)};
  }
  const NodeRecord* known = state.nodes.find_by_key(info.key);
  const NodeRecord former = known != nullptr ? *known : NodeRecord{};
  if (!former.alive && state.nodes.live_count() >= state.bounds.nodes) {
    return Refused{fmt::format("the cluster already has {} nodes, which is the limit", state.bounds.nodes)};
  }
  if (former.alive) declare_dead(state, former.owner.node, "its raylet was restarted");
  Owner owner{former.owner.node, former.owner.incarnation + 1};
  if (owner.node == NodeId{}) {
    owner.node = NodeId{++state.cluster.last_node};
    state.next.changes.emplace_back(state.cluster);
  }
  info.name = state.nodes.free_name(info.name, former.info.name);
  const NodeRecord node{.owner = owner, .info = std::move(info), .alive = true, .started_ms = state.date_ms};
  state.nodes.put(node, state.next.changes);
  state.next.joined.push_back(owner);
  return registered(state, node);
}

Answer on_request(State& state, ResumeNode& request) {
  if (request.cluster_id != state.cluster.cluster_id) {
    return talk::Answer(
        talk::Fenced{fmt::format("this node belongs to cluster {}, and the head to cluster {}",
                                 request.cluster_id, state.cluster.cluster_id)});
  }
  if (!state.nodes.is_alive(request.owner)) return talk::Answer(fence(state, request.owner));
  state.watch.hear(request.owner.node);
  return registered(state, *state.nodes.find(request.owner.node));
}

Answer on_request(State& state, DrainNode& request) {
  const NodeRecord* known = state.nodes.find(request.node);
  if (known == nullptr || !known->alive) {
    return Refused{
        fmt::format("node {} is not alive\n  `rt list nodes` shows the nodes", number(request.node))};
  }
  if (known->info.is_head) {
    return Refused{
        fmt::format("{} is the head's node, which cannot be drained\n  `rt stop` there ends the cluster",
                    known->info.name)};
  }
  NodeRecord node = *known;
  node.drain_within = std::min(request.within, node.drain_within.value_or(request.within));
  state.nodes.put(node, state.next.changes);
  state.roster.remove(node.owner);
  state.next.drained.push_back(node.owner);
  return Nothing{};
}

talk::Answer on_question(State& state, Owner asker, const talk::Heartbeat& heartbeat) {
  if (talk::Candidate* node = state.roster.find(asker)) node->free = heartbeat.free;
  talk::Pulse pulse{.deaths_mark = (state.cluster.epoch << 32) | state.synced_deaths,
                    .live_nodes = static_cast<uint32_t>(state.nodes.live_count()),
                    .outlook = state.outlook};
  if (const auto found = state.drain_deadlines.find(asker); found != state.drain_deadlines.end()) {
    pulse.drain_within = std::max<Duration>(0s, found->second - state.now);
  }
  return pulse;
}

talk::Answer on_question(State& state, Owner, const talk::Locate& locate) {
  talk::Located located;
  for (const Owner owner : locate.owners) located.places.push_back(place_of(state, owner));
  return located;
}

talk::Answer on_question(State& state, Owner asker, const talk::Leave&) {
  const bool drained = state.nodes.find(asker.node)->drain_within.has_value();
  declare_dead(state, asker.node, drained ? std::string(cause_drained) : "it left the cluster");
  return fence(state, asker);
}

void on_nodes_synced(State& state, const Group& group) {
  state.synced_deaths += group.deaths.size();
  for (const Owner owner : group.joined) {
    if (!state.nodes.is_alive(owner)) continue;
    state.watch.add(owner.node);
    offer(state, *state.nodes.find(owner.node));
  }
  for (const Owner owner : group.drained) {
    if (!state.nodes.is_alive(owner)) continue;
    Instant& deadline = state.drain_deadlines.try_emplace(owner, never).first->second;
    deadline = std::min(deadline, state.now + *state.nodes.find(owner.node)->drain_within);
  }
}

void bury_silent_nodes(State& state) {
  while (const std::optional<NodeId> node = state.watch.overdue()) {
    declare_dead(state, *node, "it was silent for " + format_duration(talk::node_timeout));
  }
}

talk::Place place_of(const State& state, Owner owner) {
  const NodeRecord* node = state.nodes.find(owner.node);
  if (node == nullptr) return {.owner = owner};
  return {owner, state.nodes.is_alive(owner), node->info.name, node->info.address};
}

talk::Fenced fence(const State& state, Owner owner) {
  const NodeRecord* node = state.nodes.find(owner.node);
  std::string cause = "the head does not know it";
  if (node != nullptr && node->owner == owner) cause = node->cause_of_death;
  if (node != nullptr && node->owner > owner) cause = "another raylet has registered with its key";
  return {fmt::format("node {} is no longer a part of the cluster: {}", number(owner.node), cause)};
}

}  // namespace rt::control
