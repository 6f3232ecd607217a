/// The owner's side of an actor that runs on another node: finding hosts, hearing from them, and losing them.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

void order(State& state, const Actor& actor, letter::Order::To to, uint64_t save = 0) {
  post(state, actor.partner, letter::Order{actor.hosting, to, save});
}

/// Gives back what the other members were granted, so that nobody holds and waits.
void recall_gang(State& state, Gang& gang) {
  for (Actor* member : gang.members) {
    if (member == nullptr) continue;
    dismiss_host(state, *member, {FaultKind::cancelled, "its group is being placed again"}, Ending::abrupt);
    drop(state, member->host);
    member->phase = Actor::Phase::pending;
  }
}

void try_gang_again(State& state, Gang& gang) {
  recall_gang(state, gang);
  back_off(state, *gang.request->demand);
  state.queue.add(*gang.request, Queue::At::front);
}

void place_again(State& state, Actor& actor) {
  if (!actor.gang) actor.gang = std::make_shared<Gang>(Gang{.members = {&actor}});
  const std::shared_ptr<Gang> gang = actor.gang;
  recall_gang(state, *gang);
  request_gang(state, *gang);
}

void host_member(State& state, Actor& actor, Peer& peer, const Task& request, Object* part, uint32_t index) {
  letter::Enclosures enclosures;
  letter::Host host{.hosting = ++state.last_number,
                    .id = actor.handle->id,
                    .call = describe_call(state, peer, *actor.constructor, enclosures),
                    .name = actor.name,
                    .setup = actor.setup,
                    .keeps_arguments = actor.keeps_arguments,
                    .is_gated = request.rare->gang->members.size() > 1,
                    .restarts_left = actor.restarts_left,
                    .restarts = actor.restarts};
  host.call.bundle = actor.wish.bundle;
  host.call.labels = actor.wish.labels;
  host.call.insists = true;
  host.call.reserved_bundle = index;
  if (part != nullptr) host.call.anchor = enclosures.emplace_back(part)->id;
  if (actor.saved != nullptr) host.saved = {enclosures.emplace_back(actor.saved)->id};
  actor.partner = peer.owner;
  actor.hosting = host.hosting;
  actor.is_gated = host.is_gated;
  actor.saves = 0;
  peer.placed_actors.emplace(actor.hosting, &actor);
  post(state, peer, host, enclosures);
}

/// The state counts once this node has its bytes.
void on_host_saved(State& state, Actor& actor, const letter::News& news) {
  Object& saved = create_own_object(state, actor.handle->job);
  seal_as(state, saved, news.value);
  const auto accept = [id = actor.handle->id, hosting = actor.hosting, save = news.save](State& later,
                                                                                         Object& kept) {
    const Object* handle = find_object(later, id);
    Actor* same = handle != nullptr ? handle->actor() : nullptr;
    if (same == nullptr || same->hosting != hosting || save <= same->saves || !kept.is_sealed ||
        kept.fault != FaultKind::none)
      return;
    drop(later, same->saved);
    same->saved = &hold(kept);
    same->saves = save;
    order(later, *same, letter::Order::To::confirm, save);
  };
  saved.body() != nullptr ? keep_here(state, saved, accept) : accept(state, saved);
  release(state, saved);
}

}  // namespace

void place_gang(State& state, Task& request, const std::vector<control::talk::Place>& places, Object* part,
                uint32_t index) {
  Gang& gang = *request.rare->gang;
  request.phase = Task::Phase::forwarded;
  for (size_t i = 0; i < gang.members.size(); ++i) {
    if (gang.members[i] == nullptr) continue;
    Peer* peer = peer_of(state, places[i]);
    if (peer == nullptr) return try_gang_again(state, gang);
    host_member(state, *gang.members[i], *peer, request, part, index);
  }
}

void start_if_all_granted(State& state, Gang& gang) {
  const auto waits = [](const Actor* member) {
    return member != nullptr && member->phase == Actor::Phase::pending;
  };
  if (std::any_of(gang.members.rbegin(), gang.members.rend(), waits)) return;
  gang.request->demand->fruitless_questions = 0;
  drop_request(state, gang);
  for (Actor* member : gang.members) {
    if (member == nullptr) continue;
    member->phase = Actor::Phase::constructing;
    if (member->is_gated) order(state, *member, letter::Order::To::construct);
    member->is_gated = false;
  }
}

void dismiss_host(State& state, Actor& actor, const Fault& cause, Ending ending) {
  const uint64_t hosting = std::exchange(actor.hosting, 0);
  actor.is_gated = false;
  const auto found = state.cluster.peers.find(actor.partner);
  if (hosting == 0 || found == state.cluster.peers.end()) return;
  found->second.placed_actors.erase(hosting);
  const auto to = ending == Ending::graceful ? letter::Order::To::retire : letter::Order::To::kill;
  post(state, actor.partner, letter::Order{hosting, to, 0, cause.kind, cause.message});
}

void on_host_dead(State& state, Actor& actor, const Peer& host) {
  if (actor.gang && actor.gang->request != nullptr) return try_gang_again(state, *actor.gang);
  const Fault cause{FaultKind::actor_died,
                    fmt::format("{} was lost when node {} died", describe_actor(actor), host.title())};
  if (!spend_restart(actor)) return end_actor(state, actor, cause, Ending::abrupt);
  notify(state, *actor.job, cause.message + "; restarting it");
  vacate_seat(actor, cause.message);
  place_again(state, actor);
}

void on_letter(State& state, Peer& from, const letter::News& news) {
  const auto found = from.placed_actors.find(news.hosting);
  if (found == from.placed_actors.end()) return;
  Actor& actor = *found->second;
  const bool is_being_placed = actor.gang && actor.gang->request != nullptr;
  switch (news.that) {
    case letter::News::That::granted:
      if (!is_being_placed || actor.phase != Actor::Phase::pending) return;
      actor.phase = Actor::Phase::granted;
      return start_if_all_granted(state, *actor.gang);
    case letter::News::That::constructed:
      if (actor.phase != Actor::Phase::constructing || news.host.owner != from.owner) return;
      drop(state, actor.host);
      actor.host = &hold(state, news.host);
      return on_constructed(state, actor, {});
    case letter::News::That::restarted:
      if (actor.restarts_left > 0) --actor.restarts_left;
      ++actor.restarts;
      return vacate_seat(actor, news.value.data);
    case letter::News::That::saved: return on_host_saved(state, actor, news);
    case letter::News::That::moved:
      if (is_being_placed) return try_gang_again(state, *actor.gang);
      if (actor.constructor != nullptr) {
        leave_host(state, actor, std::nullopt, &from);
        vacate_seat(actor, fmt::format("{} was moved off node {}", describe_actor(actor), from.title()));
        return place_again(state, actor);
      }
      [[fallthrough]];
    case letter::News::That::ended:
      actor.has_failed_to_start = actor.phase == Actor::Phase::constructing && news.has_failed_to_start;
      return end_actor(
          state, actor,
          {news.value.fault == FaultKind::none ? FaultKind::actor_died : news.value.fault, news.value.data},
          Ending::abrupt);
  }
}

}  // namespace rt::node
