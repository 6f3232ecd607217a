/// Objects of other nodes. An owner counts each node that holds its object once.
///
/// A letter holds what it mentions until its receiver has acted on it, and the receiver acts only once the
/// owners have recorded it. So an object is never without a recorded holder, whoever dies on the way.

#include <fmt/core.h>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {

Object& borrow(State& state, ObjectId id, bool is_safe) {
  if (Object* known = find_object(state, id)) return hold(*known);
  Object& object = add_object(state, id, JobId{});
  if (Peer* owner = peer_of(state, id.owner)) {
    object.rare.edit().borrowing = is_safe ? 0 : ++state.last_number;
    post(state, *owner, letter::Borrow{id, object.rare->borrowing});
  }
  return object;
}

void seal_as_orphan(State& state, Object& object) {
  seal(state, object, FaultKind::object_lost,
       fmt::format("object {} is lost: node {}, which owned it, has died", to_string(object.id),
                   number(object.id.owner.node)));
}

void want(State& state, Object& object, ObjectId stale_body) {
  if (object.is_sealed || object.task != nullptr) return;
  if (state.owns(object.id)) {
    if (object.rare->lineage != nullptr) state.store.to_rebuild.push_back(&hold(object));
  } else if (is_dead(state, object.id.owner)) {
    seal_as_orphan(state, object);
  } else if (!std::exchange(object.is_wanted, true)) {
    post(state, object.id.owner, letter::Want{object.id, stale_body});
  }
}

letter::Value describe_value(const Object& object, letter::Enclosures& enclosures) {
  letter::Value value{object.fault, object.is_inherited, std::string(as_text(object.data.view()))};
  for (Object* inner : object.rare->contained) value.contained.push_back(enclosures.emplace_back(inner)->id);
  if (object.body() != nullptr) {
    value.body = enclosures.emplace_back(object.body())->id;
    value.size = object.size();
  }
  return value;
}

void seal_as(State& state, Object& object, const letter::Value& value) {
  for (const ObjectId id : value.contained) object.rare.edit().contained.push_back(&hold(state, id));
  object.is_inherited = value.is_inherited;
  if (value.body && value.fault == FaultKind::none) {
    object.rare.edit().body = value.body == object.id ? &object : &hold(state, value.body);
    give_storage(*object.body(), value.size);
  } else {
    object.data.assign(as_bytes(value.data));
  }
  seal(state, object, value.fault, value.data);
}

void answer_wanters(State& state, Object& object) {
  object.is_heard |= !object.extras()->wanters.empty();
  for (const Owner wanter : std::exchange(object.extras()->wanters, {})) {
    letter::Enclosures enclosures;
    const letter::Value value = describe_value(object, enclosures);
    post(state, wanter, letter::Sealed{object.id, value}, enclosures);
  }
}

void on_letter(State& state, Peer& from, const letter::Borrow& borrow) {
  Object* object = state.owns(borrow.id) ? find_object(state, borrow.id) : nullptr;
  if (object != nullptr && from.borrowed.try_emplace(borrow.id, object).second) hold(*object);
  if (borrow.number != 0) post(state, from, letter::Lent{borrow.id, borrow.number, object != nullptr});
}

void on_letter(State& state, Peer&, const letter::Lent& lent) {
  const auto confirm = [lent](State& later) {
    Object* object = find_object(later, lent.id);
    if (object != nullptr && object->rare->borrowing == lent.number) object->rare.edit().borrowing = 0;
  };
  if (lent.exists) return confirm(state);
  // Most likely its sender has died, and then the letters that mention it must be dropped unread.
  locate(state, {state.cluster.with_mail.begin(), state.cluster.with_mail.end()}, confirm);
}

void on_letter(State& state, Peer& from, const letter::Return& returned) {
  const auto found = from.borrowed.find(returned.id);
  if (found == from.borrowed.end()) return;
  release(state, *found->second);
  from.borrowed.erase(found);
}

void on_letter(State& state, Peer& from, const letter::Want& wanted) {
  if (!state.owns(wanted.id)) return;
  Object& object = hold(state, wanted.id);
  if (object.body() != nullptr && object.body()->id == wanted.stale_body && !state.owns(wanted.stale_body)) {
    object.body()->storage()->is_gone = true;
    if (object.body()->storage()->is_resident()) adopt(state, *object.body());
  }
  if (object.body() != nullptr && is_lost(state, *object.body())) recover(state, object);
  object.more().wanters.push_back(from.owner);
  if (object.is_sealed) answer_wanters(state, object);
  want(state, object);
  mark_wanted(state, object);
  release(state, object);
}

void on_letter(State& state, Peer& from, const letter::Sealed& sealed) {
  Object* object = sealed.id.owner == from.owner ? find_object(state, sealed.id) : nullptr;
  if (object != nullptr && !object->is_sealed) seal_as(state, *object, sealed.value);
}

}  // namespace rt::node
