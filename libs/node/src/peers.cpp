/// Knowing which nodes live, and clearing up after one that has died. Only the control store says so.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

void on_object_peer_dead(State& state, Object& object, Peer& peer) {
  const Owner dead = peer.owner;
  if (object.id.owner == dead) {
    object.rare.edit().borrowing = 0;
    if (object.is_wanted) seal_as_orphan(state, object);
  }
  if (object.storage()) {
    std::erase_if(object.storage()->parked, [&](const auto& each) { return each.first == dead; });
    if (object.storage()->transfer && object.storage()->transfer->source == dead)
      on_source_lost(state, object);
  }
  if (state.owns(object.id) && object.body() != nullptr && object.body()->id.owner == dead &&
      object.body()->storage()->is_resident()) {
    adopt(state, *object.body());
  }
  if (object.reservation()) on_reservation_peer_dead(state, object, dead);
  if (Actor* actor = object.actor(); actor != nullptr && actor->role == Actor::Role::proxy) {
    if (object.id.owner == dead) {
      end_actor(
          state, *actor,
          {FaultKind::actor_died, fmt::format("node {}, which owned the actor, has died", peer.title())},
          Ending::abrupt);
    }
    forward_calls(state, *actor);
  }
}

void end_its_work(State& state, Peer& peer) {
  const std::string reason = fmt::format("node {} has died", peer.title());
  for (auto& [id, job] : state.jobs) {
    job.members.erase(peer.owner);
    job.introduced.erase(peer.owner);
    if (job.home == peer.owner) end_job(state, job, {});
  }
  while (!peer.hosted_actors.empty()) {
    end_actor(state, *peer.hosted_actors.begin()->second,
              {FaultKind::actor_died, "the actor's owner is gone: " + reason}, Ending::abrupt);
  }
  // Newest first, so that withdrawing a call never lets a later one start.
  while (!peer.guests.empty()) {
    Task& guest = *peer.guests.extract(std::prev(peer.guests.end())).mapped();
    fail(state, guest, FaultKind::cancelled, reason);
  }
}

void on_peer_dead(State& state, Owner dead) {
  Cluster& cluster = state.cluster;
  uint32_t& incarnation = cluster.dead[dead.node];
  incarnation = std::max(incarnation, dead.incarnation);
  const auto found = cluster.peers.find(dead);
  if (found == cluster.peers.end()) return;
  Peer& peer = found->second;
  state.out.effects.emplace_back(DropLink{dead});

  end_its_work(state, peer);
  on_executor_dead(state, peer);
  while (!peer.placed_actors.empty()) on_host_dead(state, *peer.placed_actors.begin()->second, peer);
  std::vector<Object*> objects;
  for (const auto& [id, object] : state.objects) {
    if (id.owner == dead || object->body() != nullptr || object->storage() || object->actor() ||
        object->reservation())
      objects.push_back(&hold(*object));
  }
  for (Object* object : objects) on_object_peer_dead(state, *object, peer);
  for (Object* object : objects) release(state, *object);

  for (const auto& [id, object] : peer.borrowed) release(state, *object);
  for (const auto* box : {&peer.outbox, &peer.inbox}) {
    for (const Peer::Mail& mail : *box) {
      for (Object* object : mail.held) release(state, *object);
    }
  }
  for (std::set<Owner>* owners : {&cluster.to_flush, &cluster.with_mail, &cluster.owing}) owners->erase(dead);
  if (cluster.evacuating) cluster.evacuating->erase(dead);
  state.store.has_news_for_loads = true;
  cluster.peers.erase(found);
}

}  // namespace

bool is_dead(const State& state, Owner owner) {
  if (owner.node == state.config.owner.node) return owner != state.config.owner;
  const auto found = state.cluster.dead.find(owner.node);
  return found != state.cluster.dead.end() && owner.incarnation <= found->second;
}

Peer* peer_of(State& state, Owner owner) {
  if (is_dead(state, owner)) return nullptr;
  const auto [entry, is_new] = state.cluster.peers.try_emplace(owner);
  entry->second.owner = owner;
  if (is_new && owner == state.config.owner) entry->second.name = state.config.name;
  // Even if its address is at hand: it may have died before this node began to ask after it.
  if (is_new && owner != state.config.owner) state.cluster.to_locate.push_back(owner);
  return &entry->second;
}

Peer* peer_of(State& state, const control::talk::Place& place) {
  Peer* peer = peer_of(state, place.owner);
  if (peer != nullptr && peer->address.empty() && !place.address.empty()) {
    peer->name = place.name;
    peer->address = place.address;
  }
  return peer;
}

void locate(State& state, std::vector<Owner> owners, std::function<void(State&)> then) {
  std::erase(owners, state.config.owner);
  ask(state, control::talk::Locate{std::move(owners)},
      [then = std::move(then)](State& later, control::talk::Answer& answer) {
        for (const control::talk::Place& place : std::get<control::talk::Located>(answer).places) {
          if (!place.alive) {
            // An earlier incarnation that is still a peer is covered by this one's death too.
            const auto first = later.cluster.peers.lower_bound({place.owner.node, 0});
            std::vector<Owner> dead{place.owner};
            for (auto each = first; each != later.cluster.peers.end() && each->first < place.owner; ++each)
              dead.push_back(each->first);
            std::ranges::sort(dead);
            for (const Owner owner : dead) on_peer_dead(later, owner);
            propagate(later);
          } else if (later.cluster.peers.contains(place.owner)) {
            peer_of(later, place);
          }
        }
        if (then) then(later);
      });
}

}  // namespace rt::node
