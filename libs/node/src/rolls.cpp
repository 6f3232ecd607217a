/// The roll of an actor group, which its owner keeps and its members write on from wherever they run.

#include "steps.hpp"

namespace rt::node {
namespace {

/// Returns the whole roll, or nothing to a member that has no seat on one.
std::string sign_roll(const State& state, const Actor* member, const ipc::Entry& entry, bool is_read) {
  if (member == nullptr || !member->roll || member->phase == Actor::Phase::dead) return {};
  ipc::Roll& roll = *member->roll;
  ipc::Seat& seat = roll.seats[member->setup.rank];
  seat.has_signed = true;
  if (!entry.card.empty()) seat.card = entry.card;
  if (entry.round == roll.round + 1) {
    roll.round = entry.round;
    roll.lineup = entry.lineup;
  }
  if (!is_read) return {};
  for (uint32_t rank = 0; rank < roll.seats.size(); ++rank) {
    const Object* handle = find_member(state, *member, rank);
    roll.seats[rank].has_room = handle != nullptr && handle->actor() != nullptr &&
                                handle->actor()->phase != Actor::Phase::pending &&
                                handle->actor()->phase != Actor::Phase::dead;
  }
  return ipc::to_bytes(roll);
}

}  // namespace

Object* find_member(const State& state, const Actor& sibling, uint32_t rank) {
  const ObjectId id = sibling.handle->id;
  return find_object(state, {id.owner, id.serial - sibling.setup.rank + rank});
}

void vacate_seat(Actor& actor, const std::string& fate, Ending ending) {
  if (!actor.roll) return;
  ipc::Seat& seat = actor.roll->seats[actor.setup.rank];
  seat = {.life = seat.life + 1,
          .fate = std::string(first_line(fate)),
          .has_ended = actor.phase == Actor::Phase::dead,
          .has_retired = ending == Ending::graceful};
}

void on_sign(State& state, const Worker& worker, const ipc::Sign& sign) {
  if (sign.entry.card.size() + sign.entry.lineup.size() > limits::roll_entry_bytes) ipc::Decoder::malformed();
  const Actor* actor = worker.actor;
  if (actor != nullptr && actor->role == Actor::Role::hosted)
    return post(state, actor->partner, letter::Sign{actor->hosting, worker.id, sign.request, sign.entry});
  std::string roll = sign_roll(state, actor, sign.entry, sign.request != 0);
  if (sign.request != 0)
    state.out.send(worker.id, ipc::Answer{.request = sign.request, .message = std::move(roll)});
}

void on_letter(State& state, Peer& from, const letter::Sign& sign) {
  const auto found = from.placed_actors.find(sign.hosting);
  const Actor* actor = found != from.placed_actors.end() ? found->second : nullptr;
  std::string roll = sign_roll(state, actor, sign.entry, sign.request != 0);
  if (sign.request != 0) post(state, from, letter::Signed{sign.worker, sign.request, std::move(roll)});
}

void on_letter(State& state, Peer& /*from*/, const letter::Signed& reply) {
  if (find_worker(state, reply.worker) != nullptr)
    state.out.send(reply.worker, ipc::Answer{.request = reply.request, .message = reply.roll});
}

}  // namespace rt::node
