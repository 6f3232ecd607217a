/// Making lost values again. A task whose large result stays on another node is kept, within a bound.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

void seal_as_lost(State& state, Object& object, const std::string& why) {
  seal(state, object, FaultKind::object_lost,
       fmt::format("object {} is lost: {}", to_string(object.id), why));
}

/// Lineage must not keep an actor or a reservation alive, and of another node's object it cannot tell.
bool may_be_kept(const State& state, const Task& task) {
  const auto is_plain = [](const Object* each) {
    return !each->actor() && !each->reservation() && each->rare->contained.empty();
  };
  const auto is_own_value = [&](const Object* each) {
    return state.owns(each->id) && each->is_sealed && is_plain(each);
  };
  return task.retries != 0 && task.anchor == nullptr && std::ranges::all_of(task.dependencies, is_plain) &&
         std::ranges::all_of(task.rare->contained, is_own_value);
}

Task& unarchive(State& state, Object& object) {
  Task& task = *std::exchange(object.rare.edit().lineage, nullptr);
  state.store.archive.remove(&task);
  state.store.archive_bytes -= task.rare->archived_bytes;
  for (Object* dependency : task.dependencies) --dependency->lineage_holds;
  task.phase = Task::Phase::waiting;
  task.rare.edit().subject = nullptr;
  return task;
}

}  // namespace

bool is_lost(const State& state, const Object& body) {
  const Storage& storage = *body.storage();
  return !storage.offset && !storage.awaits_room && storage.file == 0 &&
         (storage.is_gone || is_dead(state, body.id.owner));
}

void recover(State& state, Object& object) {
  const ObjectId body = object.body()->id;
  const std::string why =
      object.body()->storage()->failure && state.owns(body)
          ? object.body()->storage()->failure.message
          : fmt::format("node {}, which had its value, has died", number(body.owner.node));
  unseal(state, object);
  if (!state.owns(object.id) || object.rare->lineage != nullptr) return want(state, object, body);
  seal_as_lost(state, object, why + ", and no task is kept that could make it again");
}

void adopt(State& state, Object& body) {
  if (state.owns(body.id)) return;
  post(state, body.id.owner, letter::Return{body.id});
  state.objects.erase(body.id);
  do body.id = mint_id(state);
  while (state.objects.contains(body.id));
  state.objects[body.id] = &body;
  body.rare.edit().borrowing = 0;
  body.storage()->is_gone = false;
  body.storage()->failure = {};
}

void archive(State& state, Task& task, Object& result) {
  const bool is_stream = result.extras() && result.extras()->stream;
  if (result.body() == nullptr || task.kind != Task::Kind::function || is_stream || !may_be_kept(state, task))
    return discard(state, task);
  settle_account(state, task);
  task.phase = Task::Phase::archived;
  task.rare.edit().subject = &result;
  result.rare.edit().lineage = &task;
  uint64_t& bytes = task.rare.edit().archived_bytes;
  bytes = limits::task_overhead_bytes + task.arguments.size();
  for (const Object* inner : task.rare->contained) bytes += inner->size();
  for (Object* dependency : task.dependencies) {
    if (dependency->rare->lineage == nullptr) bytes += dependency->size();
    if (++dependency->lineage_holds == dependency->holds && dependency->rare->lineage != nullptr)
      shed(state, *dependency);
  }
  state.store.archive.push_back(&task);
  state.store.archive_bytes += bytes;
  while (state.store.archive_bytes > state.config.lineage_bytes)
    forget_lineage(state, *state.store.archive.front()->rare->subject);
}

void forget_lineage(State& state, Object& object) {
  discard(state, unarchive(state, object));
  if (!object.is_sealed && object.holds > 0) {
    seal_as_lost(state, object, "the task that could make it again is no longer kept (--lineage-memory)");
  }
}

void shed(State& state, Object& object) {
  if (object.is_sealed && object.body() != nullptr && !state.owns(object.body()->id)) unseal(state, object);
}

void rebuild(State& state, Object& object) {
  if (object.is_sealed || object.rare->lineage == nullptr) return;
  Task& task = unarchive(state, object);
  task.result = &hold(object);
  object.task = &task;
  task.is_rebuild = true;
  task.has_had_first_choice = false;
  task.wanted = true;
  spend_retry(state, task);
  notify(state, *task.job,
         fmt::format("the result of `{}` was lost with a node; running it again", task.name()));
  task.unresolved = 1;
  await_arguments(state, task);
}

}  // namespace rt::node
