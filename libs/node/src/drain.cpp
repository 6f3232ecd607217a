/// Leaving the cluster without loss. The node takes no new work and lets its tasks finish; actors that may
/// restart move; owners copy their values off it; and then it tells the control store.

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

void move_resting_actors(State& state) {
  std::vector<Actor*> resting;
  for (const auto& [owner, peer] : state.cluster.peers) {
    for (const auto& [hosting, actor] : peer.hosted_actors) {
      if (!is_about_to_move(state, *actor) || actor->phase != Actor::Phase::alive ||
          !actor->unconfirmed.empty())
        continue;
      const Worker& worker = *actor->worker;
      if (worker.sent.empty() && worker.deferred.empty() && worker.loading == nullptr &&
          actor->confirmed_saves == actor->saves) {
        resting.push_back(actor);
      }
    }
  }
  for (Actor* actor : resting) {
    actor->has_moved = true;
    end_actor(state, *actor, {FaultKind::actor_died, "its node is draining"}, Ending::graceful);
  }
}

void answer_if_evacuated(State& state, Owner draining) {
  Peer* peer = peer_of(state, draining);
  if (peer != nullptr && --peer->evacuations == 0) post(state, *peer, letter::Evacuate{true});
}

}  // namespace

/// What this node owns would be lost with it, so it stays while any other node holds some of that.
bool has_work(const State& state) {
  const auto is_busy = [](const auto& entry) {
    const Peer& peer = entry.second;
    return !peer.guests.empty() || !peer.hosted_actors.empty() || !peer.forwarded.empty() ||
           !peer.placed_actors.empty() || !peer.outbox.empty() ||
           std::ranges::any_of(peer.borrowed,
                               [](const auto& each) { return each.first.serial >= serials_per_block; });
  };
  const auto runs_here = [&](const auto& entry) { return entry.second.home == state.config.owner; };
  const auto is_working = [](const auto& entry) { return entry.second->grant.has_value(); };
  return std::ranges::any_of(state.cluster.peers, is_busy) || std::ranges::any_of(state.jobs, runs_here) ||
         std::ranges::any_of(state.workers, is_working);
}

bool is_about_to_move(const State& state, const Actor& actor) {
  // A call that will reply later may be waiting for another, so calls go on until there is none.
  return state.cluster.is_draining && actor.role == Actor::Role::hosted && actor.restarts_left != 0 &&
         actor.worker != nullptr && actor.worker->deferred.empty() && actor.constructor->anchor == nullptr;
}

bool sweep_drain(State& state) {
  Cluster& cluster = state.cluster;
  if (!cluster.is_draining || cluster.is_leaving) return false;
  move_resting_actors(state);
  if (state.now < cluster.drain_deadline) {
    if (has_work(state)) return true;
    if (!cluster.evacuating) {
      cluster.evacuating.emplace();
      for (auto& [owner, peer] : cluster.peers) {
        if (peer.borrowed.empty()) continue;
        cluster.evacuating->insert(owner);
        post(state, peer, letter::Evacuate{false});
      }
    }
    if (!cluster.evacuating->empty()) return true;
  }
  cluster.is_leaving = true;
  ask(state, control::talk::Leave{}, nullptr);
  return false;
}

void on_letter(State& state, Peer& from, const letter::Evacuate& evacuate) {
  if (evacuate.is_answer) {
    if (state.cluster.evacuating) state.cluster.evacuating->erase(from.owner);
    return;
  }
  ++from.evacuations;
  for (const auto& [id, object] : state.objects) {
    if (!state.owns(id) || object->body() == nullptr || object->body()->id.owner != from.owner) continue;
    ++from.evacuations;
    keep_here(state, *object,
              [draining = from.owner](State& later, Object&) { answer_if_evacuated(later, draining); });
  }
  answer_if_evacuated(state, from.owner);
}

}  // namespace rt::node
