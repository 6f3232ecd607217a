/// What `rt status` and `rt list` show.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// The first `limit` by id, so that a list is the same each time.
template <class Keep>
std::vector<const Object*> select(const State& state, JobId job, size_t limit, Keep keep) {
  std::vector<const Object*> chosen;
  for (const auto& [id, object] : state.objects) {
    if ((job == JobId{} || object->job == job) && keep(*object)) chosen.push_back(object);
  }
  const auto end = chosen.begin() + static_cast<ptrdiff_t>(std::min(limit, chosen.size()));
  std::ranges::partial_sort(chosen, end, {}, &Object::id);
  chosen.erase(end, chosen.end());
  return chosen;
}

std::string why_pending(const Task& task) {
  if (task.phase == Task::Phase::forwarded) return "waits for other nodes' answers";
  if (task.phase == Task::Phase::waiting) {
    for (const Object* dependency : task.dependencies) {
      if (!dependency->is_sealed) return "waits for argument " + to_string(dependency->id);
    }
    if (task.kind == Task::Kind::method) return "waits behind an earlier call";
    return task.demand->reservation != nullptr ? "waits for its reservation" : "waits for its job's library";
  }
  if (task.kind == Task::Kind::method) return "waits for its actor";
  if (!task.demand->impossibility.empty()) return std::string(first_line(task.demand->impossibility));
  return "waits for " + describe_need(*task.demand->need);
}

Row task_row(ObjectId id, JobId job, const std::string& name, const char* state, int pid, uint32_t attempt,
             Duration run_time, std::string detail) {
  return {{"id", to_string(id)},
          {"job", int64_t{number(job)}},
          {"name", name},
          {"state", state},
          {"pid", int64_t{pid}},
          {"attempt", int64_t{attempt}},
          {"seconds", seconds(run_time)},
          {"detail", std::move(detail)}};
}

/// A task is listed by its owner, wherever it runs.
Row live_task_row(const Task& task) {
  if (task.executor != nullptr || task.phase == Task::Phase::loading) {
    return task_row(task.result->id, task.job->id, task.name(), "running", 0, task.attempt, {},
                    task.executor != nullptr ? "on node " + task.executor->title() : "fetches its arguments");
  }
  const Worker* worker = task.worker;
  size_t place = 0;
  for (const Task* each = &task; task.phase == Task::Phase::sent && each->in_line.previous != nullptr;
       ++place) {
    each = each->in_line.previous;
  }
  const bool is_running =
      worker != nullptr && place < (worker->actor != nullptr ? worker->actor->setup.concurrency : 1);
  const std::string detail = worker == nullptr                     ? why_pending(task)
                             : !is_running                         ? "waits for its worker"
                             : task.phase == Task::Phase::deferred ? "will reply later"
                             : worker->blocked                     ? "blocked in get"
                                                                   : "";
  return task_row(task.result->id, task.job->id, task.name(), is_running ? "running" : "pending",
                  worker != nullptr ? worker->pid : 0, task.attempt, {}, detail);
}

std::vector<Row> list_tasks(const State& state, JobId job, size_t limit) {
  std::vector<Row> rows;
  const auto is_task = [](const Object& object) {
    return object.task != nullptr && !object.reservation && !object.task->guest;
  };
  for (const Object* result : select(state, job, limit, is_task))
    rows.push_back(live_task_row(*result->task));
  for (const auto* history : {&state.failed_tasks, &state.finished_tasks}) {
    for (size_t age = 0; age < history->size() && rows.size() < limit; ++age) {
      const PastTask& past = (*history)[age];
      if (job != JobId{} && past.job != job) continue;
      rows.push_back(task_row(past.id, past.job,
                              past.custom_name.empty() ? past.function->name : past.custom_name,
                              history == &state.failed_tasks ? "failed" : "finished", past.pid, past.attempt,
                              past.run_time, past.error));
    }
  }
  return rows;
}

Row actor_row(const PastActor& actor, const char* state) {
  return {{"id", to_string(actor.id)},
          {"job", int64_t{number(actor.job)}},
          {"class", actor.type->name},
          {"name", actor.name},
          {"state", state},
          {"pid", int64_t{actor.pid}},
          {"restarts", int64_t{actor.restarts}},
          {"resources", describe(actor.bundle)},
          {"detail", actor.cause}};
}

std::vector<Row> list_actors(const State& state, JobId job, size_t limit) {
  std::vector<Row> rows;
  // An actor is listed where it runs, or by its owner until it does.
  const auto lives = [](const Object& object) {
    const Actor* actor = object.actor.get();
    if (actor == nullptr || actor->phase == Actor::Phase::dead) return false;
    return actor->worker != nullptr ||
           (actor->role == Actor::Role::owned && actor->phase <= Actor::Phase::granted);
  };
  for (const Object* handle : select(state, job, limit, lives)) {
    const Actor& actor = *handle->actor;
    const bool is_pending = actor.worker == nullptr;
    const Task* request = actor.gang ? actor.gang->request : nullptr;
    const std::string detail = !is_pending          ? ""
                               : request != nullptr ? why_pending(*request)
                                                    : "waits for its name";
    rows.push_back(
        actor_row({actor.role == Actor::Role::hosted ? actor.public_id : handle->id, handle->job, actor.type,
                   actor.name, actor.wish.bundle, is_pending ? 0 : actor.worker->pid, actor.restarts, detail},
                  is_pending                           ? "pending"
                  : actor.phase == Actor::Phase::alive ? "alive"
                                                       : "starting"));
  }
  for (size_t age = 0; age < state.dead_actors.size() && rows.size() < limit; ++age) {
    if (job == JobId{} || state.dead_actors[age].job == job)
      rows.push_back(actor_row(state.dead_actors[age], "dead"));
  }
  return rows;
}

/// A reservation, or an actor group, which its first member stands for.
std::vector<Row> list_groups(const State& state, JobId job, size_t limit) {
  const auto is_group = [&](const Object& object) {
    const bool is_anothers = object.reservation ? object.reservation->is_part
                                                : object.actor && object.actor->role != Actor::Role::owned;
    if (!state.owns(object.id) || is_anothers) return false;
    const Actor* actor = object.actor.get();
    return object.reservation || (actor != nullptr && actor->setup.group_size > 1 && actor->setup.rank == 0 &&
                                  actor->phase != Actor::Phase::dead);
  };
  std::vector<Row> rows;
  for (const Object* handle : select(state, job, limit, is_group)) {
    const Actor* actor = handle->actor.get();
    const Need need{.bundles = actor != nullptr ? std::vector(actor->setup.group_size, actor->wish.bundle)
                                                : handle->reservation->bundles};
    const Task* request = actor != nullptr && actor->gang ? actor->gang->request
                          : actor != nullptr              ? nullptr
                                                          : handle->reservation->request;
    const bool has_failed = handle->fault != FaultKind::none;
    rows.push_back({{"id", to_string(handle->id)},
                    {"job", int64_t{number(handle->job)}},
                    {"kind", actor != nullptr ? "actors" : "reservation"},
                    {"name", handle->naming() != nullptr ? handle->naming()->name : ""},
                    {"state", has_failed                                ? "failed"
                              : handle->is_sealed && request == nullptr ? "ready"
                                                                        : "pending"},
                    {"size", std::ssize(need.bundles)},
                    {"resources", describe_need(need)},
                    {"detail", request != nullptr ? why_pending(*request)
                                                  : std::string(first_line(as_text(handle->data.view())))}});
  }
  return rows;
}

std::string where_stored(const State& state, const Object& object) {
  if (object.body == nullptr) return "inline";
  if (!state.owns(object.body->id)) return fmt::format("on node {}", number(object.body->id.owner.node));
  return object.body->storage->is_resident() ? "arena" : "disk";
}

std::vector<Row> list_objects(const State& state, JobId job, size_t limit) {
  std::vector<Row> rows;
  const auto is_value = [&](const Object& object) {
    return state.owns(object.id) && object.id.serial >= serials_per_block && object.is_sealed &&
           !object.actor && !object.reservation;
  };
  for (const Object* object : select(state, job, limit, is_value)) {
    rows.push_back(
        {{"id", to_string(object->id)},
         {"job", int64_t{number(object->job)}},
         {"state", object->fault == FaultKind::none ? "ready" : std::string(name_of(object->fault))},
         {"bytes", static_cast<int64_t>(object->size())},
         {"stored", where_stored(state, *object)},
         {"holders", int64_t{object->holds}}});
  }
  return rows;
}

}  // namespace

Status status_of(const State& state) {
  Status status{Supply(state.config).remaining(),
                state.supply.remaining(),
                state.config.store_bytes - store_free_bytes(state),
                state.config.store_bytes,
                state.store.spilled_bytes,
                state.store.sent_bytes,
                static_cast<uint32_t>(state.workers.size())};
  constexpr size_t most_lines = 100;
  for (const Demand* demand : state.queue.active()) {
    if (status.pending.size() == most_lines) break;
    const bool is_task = demand->front(false)->kind == Task::Kind::function;
    status.pending.push_back(fmt::format("{} of {}{}", counted(demand->queued, is_task ? "task" : "request"),
                                         describe_need(*demand->need),
                                         demand->impossibility.empty() ? "" : ", which no node has"));
  }
  return status;
}

std::vector<Row> list(const State& state, Listing kind, JobId job, size_t limit) {
  switch (kind) {
    case Listing::tasks: return list_tasks(state, job, limit);
    case Listing::actors: return list_actors(state, job, limit);
    case Listing::groups: return list_groups(state, job, limit);
    case Listing::objects: return list_objects(state, job, limit);
  }
  return {};
}

}  // namespace rt::node
