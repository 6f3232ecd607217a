/// Reaching an actor or a reserved bundle on another node. Its owner says where it is, once, and then work
/// goes straight there.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

/// Calls that are in flight when a host dies may have run, so they fail unless they have retries.
constexpr size_t calls_in_flight = 256;

std::optional<letter::There> locate_actor(Object& handle, ObjectId stale, letter::Enclosures& enclosures) {
  const Actor& actor = *handle.actor();
  if (actor.phase == Actor::Phase::dead)
    return letter::There{handle.id, actor.death.kind, actor.death.message};
  Object* host = actor.worker != nullptr ? &handle : actor.host;
  if (actor.phase != Actor::Phase::alive || host == nullptr || host->id == stale) return std::nullopt;
  return letter::There{.id = handle.id,
                       .places = {enclosures.emplace_back(host)->id},
                       .call_retries = actor.call_retries,
                       .call_timeout = actor.call_timeout};
}

std::optional<letter::There> locate_parts(Object& handle, ObjectId stale, letter::Enclosures& enclosures) {
  const Reservation& reservation = *handle.reservation();
  if (reservation.failure)
    return letter::There{handle.id, reservation.failure.kind, reservation.failure.message};
  const auto is_missing = [&](const Object* part) { return part == nullptr || part->id == stale; };
  if (!handle.is_sealed ||
      (reservation.supplies.empty() && std::ranges::any_of(reservation.parts, is_missing)))
    return std::nullopt;
  letter::There there{.id = handle.id, .bundles = reservation.bundles};
  for (size_t i = 0; i < reservation.bundles.size(); ++i) {
    there.places.push_back(reservation.supplies.empty() ? enclosures.emplace_back(reservation.parts[i])->id
                                                        : handle.id);
  }
  return there;
}

void fail_placed(State& state, Demand& demand, FaultKind kind, const std::string& reason) {
  while (Task* task = demand.front(false)) {
    fail(state, *task, kind,
         kind == FaultKind::unschedulable
             ? impossibility_message(*task, reason)
             : fmt::format("{} lacks its reservation: {}", describe_request(*task), reason));
  }
}

}  // namespace

Actor* actor_behind(Object& handle, State& state) {
  if (!handle.actor() && !handle.reservation() && !state.owns(handle.id)) {
    as_handle(state, handle).actor =
        std::make_unique<Actor>(Actor{.handle = &handle, .role = Actor::Role::proxy});
  }
  return handle.actor();
}

void forward_calls(State& state, Actor& actor) {
  if (actor.phase == Actor::Phase::dead || actor.ready.empty()) return;
  const Owner owner = actor.handle->id.owner;
  if (actor.role == Actor::Role::proxy && is_dead(state, owner)) {
    return end_actor(
        state, actor,
        {FaultKind::actor_died, fmt::format("node {}, which owned the actor, has died", number(owner.node))},
        Ending::abrupt);
  }
  Peer* host = actor.host != nullptr && actor.phase == Actor::Phase::alive
                   ? peer_of(state, actor.host->id.owner)
                   : nullptr;
  if (host == nullptr && actor.role == Actor::Role::proxy && !std::exchange(actor.is_asking, true)) {
    post(state, owner,
         letter::Where{actor.handle->id, actor.host != nullptr ? actor.host->id : actor.stale_host});
  }
  for (Task* call = nullptr; host != nullptr && actor.forwarded_calls < calls_in_flight &&
                             (call = actor.ready.front()) != nullptr;) {
    actor.ready.remove(call);
    apply_call_defaults(actor, *call);
    forward(state, *call, *host, true, actor.host);
  }
}

void leave_host(State& state, Actor& actor, const std::optional<Fault>& may_have_run, Peer* from) {
  if (actor.host != nullptr && actor.host->id.owner == from->owner) {
    actor.stale_host = actor.host->id;
    if (actor.host == actor.handle) actor.host = nullptr;
    drop(state, actor.host);
  }
  std::vector<Task*> calls;
  for (const auto& [errand, task] : from->forwarded) {
    if (task->actor == &actor) calls.push_back(task);
  }
  hold(*actor.handle);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    take_from_executor(**call);
    const bool runs_again = !may_have_run || (*call)->result == nullptr || spend_retry(state, **call);
    runs_again ? requeue(state, **call)
               : fail_loose_call(state, **call, *may_have_run, "may not have finished");
  }
  send_calls(state, actor);
  release(state, *actor.handle);
}

void route_placed(State& state, Demand& demand) {
  Object& handle = *demand.reservation;
  if (!handle.reservation()) as_handle(state, handle).reservation = std::make_unique<Reservation>();
  Reservation& reservation = *handle.reservation();
  if (is_dead(state, handle.id.owner)) on_reservation_peer_dead(state, handle, handle.id.owner);
  if (reservation.failure)
    return fail_placed(state, demand, reservation.failure.kind, reservation.failure.message);
  if (const std::string flaw = placement_flaw(demand); !flaw.empty())
    return fail_placed(state, demand, FaultKind::unschedulable, flaw);

  const uint32_t index = demand.need->reserved_bundle;
  Object* part = index < reservation.parts.size() ? reservation.parts[index] : nullptr;
  Peer* peer = part != nullptr ? peer_of(state, part->id.owner) : nullptr;
  if (peer == nullptr) {
    if (state.owns(handle.id) || std::exchange(reservation.is_asking, true)) return;
    return post(state, handle.id.owner,
                letter::Where{handle.id, part != nullptr ? part->id : reservation.stale_part});
  }
  // A group that was refused waits a moment, and nothing else is ever refused.
  if (state.now < demand.next_question)
    return void(state.cluster.next_question = std::min(state.cluster.next_question, demand.next_question));
  const uint32_t index_there = part == &handle ? index : 0;
  while (Task* task = demand.front(false)) {
    state.queue.remove(*task);
    if (task->kind == Task::Kind::function) {
      forward(state, *task, *peer, true, part, index_there);
    } else {
      place_gang(state, *task,
                 std::vector(task->rare->gang->members.size(), control::talk::Place{peer->owner}), part,
                 index_there);
    }
  }
}

void answer_seekers(State& state, Object& handle) {
  if (!handle.extras()) return;
  std::erase_if(handle.extras()->seekers, [&](const std::pair<Owner, ObjectId>& seeker) {
    letter::Enclosures enclosures;
    const std::optional<letter::There> there = handle.actor()
                                                   ? locate_actor(handle, seeker.second, enclosures)
                                                   : locate_parts(handle, seeker.second, enclosures);
    if (there) post(state, seeker.first, *there, enclosures);
    return there.has_value();
  });
}

void on_letter(State& state, Peer& from, const letter::Where& where) {
  Object* handle = state.owns(where.id) ? find_object(state, where.id) : nullptr;
  if (handle == nullptr || (!handle->actor() && !handle->reservation())) {
    return post(state, from,
                letter::There{where.id, FaultKind::actor_died, "what the handle stood for no longer exists"});
  }
  handle->more().seekers.emplace_back(from.owner, where.stale);
  mark_wanted(state, *handle);
  answer_seekers(state, *handle);
}

void on_letter(State& state, Peer& from, const letter::There& there) {
  Object* handle =
      there.id.owner == from.owner && !state.owns(there.id) ? find_object(state, there.id) : nullptr;
  if (handle == nullptr) return;
  const auto take = [&](ObjectId id) { return id == handle->id ? handle : &hold(state, id); };
  if (Reservation* reservation = handle->reservation()) {
    if (!std::exchange(reservation->is_asking, false) || reservation->failure) return;
    if (there.fault != FaultKind::none) return end_reservation(state, *handle, {there.fault, there.message});
    for (Object*& part : reservation->parts) part == handle ? void() : drop(state, part);
    reservation->parts.clear();
    for (const ObjectId id : there.places) reservation->parts.push_back(take(id));
    reservation->bundles = there.bundles;
  } else if (Actor* actor = handle->actor(); actor != nullptr && std::exchange(actor->is_asking, false)) {
    if (there.fault != FaultKind::none)
      return end_actor(state, *actor, {there.fault, there.message}, Ending::abrupt);
    if (actor->phase == Actor::Phase::dead || there.places.size() != 1) return;
    if (actor->host != handle) drop(state, actor->host);
    actor->host = take(there.places.front());
    actor->phase = Actor::Phase::alive;
    actor->call_retries = there.call_retries;
    actor->call_timeout = there.call_timeout;
    forward_calls(state, *actor);
  }
}

}  // namespace rt::node
