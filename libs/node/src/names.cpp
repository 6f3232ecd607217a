/// Actors' names, which the control store hands out.

#include <fmt/core.h>

#include "state.hpp"

namespace rt::node {
namespace {

Object* living_actor(const State& state, ObjectId id) {
  Object* handle = find_object(state, id);
  return handle != nullptr && handle->actor && handle->actor->phase != Actor::Phase::dead ? handle : nullptr;
}

void answer(State& state, WorkerId to, ipc::RequestId request, const Fault& fault, Object* actor = nullptr) {
  Worker* worker = find_worker(state, to);
  if (worker == nullptr) return;
  if (actor != nullptr) give_hold(*worker, hold(*actor));
  state.out.send(
      to, ipc::Answer{request, fault.kind, fault.message, 0, actor != nullptr ? actor->id : ObjectId{}});
}

Fault wrong_class(const std::string& name, const NameHolder& holder, const std::string& expected) {
  return {FaultKind::type_mismatch,
          fmt::format("the actor named \"{}\" is a `{}`, not a `{}`", name, holder.class_name, expected)};
}

}  // namespace

void claim_name(State& state, const Actor& actor) {
  state.out.effects.emplace_back(ClaimName{actor.name, actor.handle->id, actor.type->name, actor.job->id});
}

void give_up_name(State& state, Actor& actor) {
  if (actor.request != 0) answer(state, actor.creator, std::exchange(actor.request, 0), actor.death);
  if (!std::exchange(actor.has_name, false)) return;
  state.out.effects.emplace_back(ReleaseName{actor.name, actor.handle->id});
  release(state, *actor.handle);
}

void on_name_claimed(State& state, const ClaimName& claim, const std::optional<NameHolder>& holder) {
  const bool has_won = holder && holder->actor == claim.actor;
  Object* handle = living_actor(state, claim.actor);
  if (handle == nullptr) {
    if (has_won) state.out.effects.emplace_back(ReleaseName{claim.name, claim.actor});
    return;
  }
  Actor& actor = *handle->actor;
  if (has_won) {
    hold(*handle);
    actor.has_name = true;
    answer(state, actor.creator, std::exchange(actor.request, 0), {});
    return on_resolved(state, *actor.gang->request, nullptr);
  }
  if (!holder) return end_actor(state, actor, {FaultKind::cancelled, "its job is ending"}, Ending::abrupt);

  Object* rival = living_actor(state, holder->actor);
  // A rival that has just died gives up the name before this next claim arrives.
  if (rival == nullptr) return claim_name(state, actor);
  Fault refusal{FaultKind::name_taken,
                fmt::format("an actor named \"{}\" exists already\n"
                            "  use get_or_spawn to share it, or rt::kill to replace it",
                            claim.name)};
  if (actor.get_if_exists && holder->class_name == claim.class_name) {
    answer(state, actor.creator, std::exchange(actor.request, 0), {}, rival);
  } else if (actor.get_if_exists) {
    refusal = wrong_class(claim.name, *holder, claim.class_name);
  }
  end_actor(state, actor, refusal, Ending::abrupt);
}

void on_name_found(State& state, const FindName& question, const std::optional<NameHolder>& holder) {
  Object* actor = holder ? living_actor(state, holder->actor) : nullptr;
  Fault fault;
  if (actor == nullptr) {
    fault = {FaultKind::not_found, fmt::format("no living actor is named \"{}\"", question.name)};
  } else if (holder->class_name != question.class_name) {
    fault = wrong_class(question.name, *holder, question.class_name);
  }
  answer(state, question.worker, question.request, fault, fault ? nullptr : actor);
}

}  // namespace rt::node
