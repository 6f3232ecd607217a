/// Running another node's actor. Here it is an actor of its own, which restarts in place and tells its owner.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {

void tell_owner(State& state, Actor& actor, letter::News::That that, const Fault& cause) {
  letter::News news{.hosting = actor.hosting,
                    .that = that,
                    .save = actor.saves,
                    .has_failed_to_start = actor.has_failed_to_start};
  letter::Enclosures enclosures;
  if (that == letter::News::That::constructed) news.host = enclosures.emplace_back(actor.handle)->id;
  if (that == letter::News::That::saved) news.value = describe_value(*actor.saved, enclosures);
  if (const Fault& fault = actor.death ? actor.death : cause)
    news.value = {.fault = fault.kind, .data = fault.message};
  post(state, actor.partner, news, enclosures);
}

void release_confirmed(State& state, Actor& actor, bool all) {
  for (auto& held = actor.unconfirmed; !held.empty() && (all || held.front().save <= actor.confirmed_saves);
       held.pop_front()) {
    const Actor::Unconfirmed& outcome = held.front();
    send_finished(state, outcome.guest, *outcome.result, outcome.stint);
    release(state, *outcome.result);
  }
}

void end_hosting(State& state, Actor& actor) {
  tell_owner(state, actor, actor.has_moved ? letter::News::That::moved : letter::News::That::ended);
  if (const auto owner = state.cluster.peers.find(actor.partner); owner != state.cluster.peers.end()) {
    owner->second.hosted_actors.erase(actor.hosting);
  }
  release(state, *actor.handle);
}

void on_letter(State& state, Peer& from, const letter::Host& host) {
  const letter::Call& call = host.call;
  Function& type = function_of(state, call.function);
  if (from.hosted_actors.contains(host.hosting) || !call.bundle.flaw().empty() ||
      (call.anchor && !state.owns(call.anchor))) {
    ipc::Decoder::malformed();
  }
  Job* job = find_job(state, call.job);
  if (job == nullptr || job->outcome) {
    const letter::Value ended{.fault = FaultKind::actor_died,
                              .data = fmt::format("job {} has ended", number(call.job))};
    return post(state, from,
                letter::News{.hosting = host.hosting, .that = letter::News::That::ended, .value = ended});
  }
  // The hosting holds the handle until the actor ends.
  Object& handle = create_own_object(state, job->id);
  as_handle(state, handle).actor =
      std::make_unique<Actor>(Actor{.handle = &handle,
                                    .role = Actor::Role::hosted,
                                    .job = job,
                                    .type = &type,
                                    .name = host.name,
                                    .wish = {call.bundle, call.labels, false, call.reserved_bundle},
                                    .setup = host.setup,
                                    .keeps_arguments = host.keeps_arguments,
                                    .restarts_left = host.restarts_left,
                                    .restarts = host.restarts,
                                    .saved = host.saved ? &hold(state, host.saved->id) : nullptr,
                                    .partner = from.owner,
                                    .hosting = host.hosting,
                                    .public_id = host.id,
                                    .is_gated = host.is_gated});
  Actor& actor = *handle.actor();
  from.hosted_actors.emplace(host.hosting, &actor);
  actor.constructor = &new_task(state, Task::Kind::constructor, job, &type);
  actor.constructor->actor = &actor;
  actor.constructor->rare.edit().guest = {.owner = from.owner, .insists = call.insists};
  take_call(state, *actor.constructor, call);
  const auto gang = actor.gang = std::make_shared<Gang>(Gang{.members = {&actor}});
  request_gang(state, *gang);
}

void on_letter(State& state, Peer& from, const letter::Order& order) {
  const auto found = from.hosted_actors.find(order.hosting);
  if (found == from.hosted_actors.end()) return;
  Actor& actor = *found->second;
  const Fault cause{order.fault == FaultKind::none ? FaultKind::actor_died : order.fault, order.message};
  switch (order.to) {
    case letter::Order::To::construct:
      actor.is_gated = false;
      if (actor.grant) construct(state, actor, *std::exchange(actor.grant, std::nullopt));
      return;
    case letter::Order::To::confirm:
      actor.confirmed_saves = order.save;
      return release_confirmed(state, actor, false);
    case letter::Order::To::retire: return end_actor(state, actor, cause, Ending::graceful);
    case letter::Order::To::kill: return end_actor(state, actor, cause, Ending::abrupt);
  }
}

}  // namespace rt::node
