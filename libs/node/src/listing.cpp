/// What `rt status` and `rt list` show, tasks aside.

#include <fmt/core.h>

#include <charconv>

#include "pager.hpp"

namespace rt::node {
namespace {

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

const char* state_of(const Actor& actor) {
  return actor.worker == nullptr ? "pending" : actor.phase == Actor::Phase::alive ? "alive" : "starting";
}

ObjectId id_of(const Actor& actor) {
  return actor.role == Actor::Role::hosted ? actor.public_id : actor.handle->id;
}

void list_actors(const State& state, Pager& pager) {
  Explainer explainer(state);
  const auto matches = [&](ObjectId id, const auto& actor) {
    return pager.matches(id, actor.type->name) || pager.matches(id, actor.name);
  };
  // An actor is listed where it runs, or by its owner until it does.
  const auto lives = [&](const Object& object) {
    const Actor* actor = object.actor();
    if (actor == nullptr || actor->phase == Actor::Phase::dead) return false;
    const bool is_here = actor->worker != nullptr ||
                         (actor->role == Actor::Role::owned && actor->phase <= Actor::Phase::granted);
    return is_here && pager.wants(state_of(*actor)) && matches(id_of(*actor), *actor);
  };
  pager.add_objects(state, state.handles, lives, [&](const Object& handle) {
    const Actor& actor = *handle.actor();
    const Task* request = actor.gang ? actor.gang->request : nullptr;
    const std::string detail = actor.worker != nullptr ? ""
                               : request != nullptr    ? explainer.why_pending(*request)
                                                       : "waits for its name";
    return actor_row({id_of(actor), state.shown_id(handle.job), actor.type, actor.name, actor.wish.bundle,
                      actor.worker != nullptr ? actor.worker->pid : 0, actor.restarts, detail},
                     state_of(actor));
  });
  for (size_t age = 0; age < state.past.dead_actors.size() && pager.wants("dead"); ++age) {
    const PastActor& past = state.past.dead_actors[age];
    if (pager.wants(past.job) && matches(past.id, past)) pager.add([&] { return actor_row(past, "dead"); });
  }
}

const Task* request_of_group(const Object& handle) {
  const Actor* actor = handle.actor();
  if (actor == nullptr) return handle.reservation()->request;
  return actor->gang ? actor->gang->request : nullptr;
}

const char* state_of_group(const Object& handle) {
  if (handle.fault != FaultKind::none) return "failed";
  return handle.is_sealed && request_of_group(handle) == nullptr ? "ready" : "pending";
}

std::string name_of_group(const Object& handle) {
  return handle.naming() != nullptr ? handle.naming()->name : "";
}

/// A reservation, or an actor group, which its first member stands for.
void list_groups(const State& state, Pager& pager) {
  Explainer explainer(state);
  const auto is_group = [&](const Object& object) {
    const Actor* actor = object.actor();
    const bool is_first_member = actor != nullptr && actor->role == Actor::Role::owned &&
                                 actor->setup.group_size > 1 && actor->setup.rank == 0 &&
                                 actor->phase != Actor::Phase::dead;
    return (object.reservation() ? !object.reservation()->is_part : is_first_member) &&
           state.owns(object.id) && pager.wants(state_of_group(object)) &&
           pager.matches(object.id, name_of_group(object));
  };
  pager.add_objects(state, state.handles, is_group, [&](const Object& handle) -> Row {
    const Actor* actor = handle.actor();
    const Need need{.bundles = actor != nullptr ? std::vector(actor->setup.group_size, actor->wish.bundle)
                                                : handle.reservation()->bundles};
    const Task* request = request_of_group(handle);
    return {{"id", to_string(handle.id)},
            {"job", int64_t{number(state.shown_id(handle.job))}},
            {"kind", actor != nullptr ? "actors" : "reservation"},
            {"name", name_of_group(handle)},
            {"state", state_of_group(handle)},
            {"size", std::ssize(need.bundles)},
            {"resources", describe_need(need)},
            {"detail", request != nullptr ? explainer.why_pending(*request)
                                          : std::string(first_line(as_text(handle.data.view())))}};
  });
}

std::string where_stored(const State& state, const Object& object) {
  if (object.body() == nullptr) return "inline";
  if (!state.owns(object.body()->id)) return fmt::format("on node {}", number(object.body()->id.owner.node));
  return object.body()->storage()->is_resident() ? "arena" : "disk";
}

void list_objects(const State& state, Pager& pager) {
  const auto state_of = [](const Object& object) {
    return object.fault == FaultKind::none ? std::string_view("ready") : name_of(object.fault);
  };
  const auto is_value = [&](const Object& object) {
    return state.owns(object.id) && object.id.serial >= serials_per_block && object.is_sealed &&
           !object.actor() && !object.reservation() && pager.wants(state_of(object)) &&
           pager.matches(object.id, "");
  };
  pager.add_objects(state, state.objects, is_value, [&](const Object& object) -> Row {
    return {{"id", to_string(object.id)},
            {"job", int64_t{number(state.shown_id(object.job))}},
            {"state", std::string(state_of(object))},
            {"bytes", static_cast<int64_t>(object.size())},
            {"stored", where_stored(state, object)},
            {"holders", int64_t{object.holds}}};
  });
}

void list_demands(const State& state, Pager& pager) {
  Explainer explainer(state);
  for (const Demand* demand : state.queue.active()) {
    if (!pager.wants(state.shown_id(demand->need->job))) continue;
    const Task& first = *demand->front(false);
    pager.add([&]() -> Row {
      return {{"job", int64_t{number(state.shown_id(demand->need->job))}},
              {"kind", first.kind == Task::Kind::function ? "tasks"
                       : first.kind == Task::Kind::gang   ? "actors"
                                                          : "reservations"},
              {"count", static_cast<int64_t>(demand->queued)},
              {"resources", describe_need(*demand->need)},
              {"first", describe_request(first)},
              {"since_us", pager.microseconds(first.queued_at)},
              {"is_impossible", int64_t{demand->impossibility.empty() ? 0 : 1}},
              {"detail", explainer.why_pending(*demand)}};
    });
  }
}

control::talk::Usage usage_of(const State& state) {
  // What waits for less than this is about to start, and no reason for another node.
  constexpr Duration lasting_wait = 1s;
  control::talk::Usage usage{has_work(state) || !state.reservations.empty(), state.last_sequence};
  usage.has_outlook = !state.cluster.outlook.note.empty();
  for (const Demand* demand : state.queue.active()) {
    const Need& need = *demand->need;
    if (need.is_for_guests || demand->reservation != nullptr) continue;
    const Task& first = *demand->front(false);
    if (state.now - first.queued_at < lasting_wait) continue;
    usage.wants.push_back({need.bundles, need.strategy, need.labels, demand->queued});
  }
  return usage;
}

}  // namespace

ObjectId Pager::parse_id(const std::string& text) {
  std::vector<uint32_t> parts;
  for (const std::string& part : split(text, '.')) {
    const char* end = part.data() + part.size();
    if (std::from_chars(part.data(), end, parts.emplace_back()).ptr != end) return {};
  }
  return parts.size() == 4 ? ObjectId{{NodeId{parts[0]}, parts[1]}, parts[2] * serials_per_block + parts[3]}
                           : ObjectId{};
}

Status status_of(const State& state) {
  Status status{Supply(state.config).remaining(),
                state.supply.remaining(),
                state.config.store_bytes - store_free_bytes(state),
                state.config.store_bytes,
                state.store.spilled_bytes,
                state.store.sent_bytes,
                static_cast<uint32_t>(state.workers.size())};
  for (const auto& [id, worker] : state.workers)
    status.overhead_cpus += worker->grant ? worker->grant->bundle->overhead_cpus : 0;
  status.usage = usage_of(state);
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

Page list(const State& state, const Query& query) {
  Pager pager(query, state.config.owner.node);
  switch (query.kind) {
    case Listing::tasks: list_tasks(state, pager); break;
    case Listing::actors: list_actors(state, pager); break;
    case Listing::groups: list_groups(state, pager); break;
    case Listing::objects: list_objects(state, pager); break;
    case Listing::functions: list_functions(state, pager); break;
    case Listing::spans: list_spans(state, pager); break;
    case Listing::demands: list_demands(state, pager); break;
  }
  return std::move(pager.page);
}

}  // namespace rt::node
