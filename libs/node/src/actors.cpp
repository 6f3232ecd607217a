/// An actor's life: it starts with its whole group or not at all, restarts if it may, and ends.

#include <fmt/core.h>

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

void open_for_calls(State& state, Actor& actor) {
  actor.phase = Actor::Phase::alive;
  if (actor.restarts_left == 0 && actor.constructor != nullptr)
    discard(state, *std::exchange(actor.constructor, nullptr));
  if (!actor.handle->is_sealed) seal(state, *actor.handle);
  if (actor.role == Actor::Role::hosted) tell_owner(state, actor, letter::News::That::constructed);
  answer_seekers(state, *actor.handle);
  send_calls(state, actor);
}

void open_if_complete(State& state, const std::shared_ptr<Gang>& gang) {
  const auto is_behind = [](const Actor* member) {
    return member != nullptr && member->phase != Actor::Phase::awaiting_group;
  };
  // Members mostly finish in order, so the last is the likeliest to be behind.
  if (std::any_of(gang->members.rbegin(), gang->members.rend(), is_behind)) return;
  for (Actor* member : gang->members) {
    if (member == nullptr) continue;
    member->gang.reset();
    open_for_calls(state, *member);
  }
}

/// Takes all that the actor's worker has, oldest first.
std::vector<Task*> take_sent_calls(State& state, Worker& worker) {
  std::vector<Task*> calls = worker.sent.items();
  for (const auto& [ticket, call] : worker.deferred) calls.push_back(call);
  if (worker.loading != nullptr) calls.emplace_back(worker.loading)->ticket = UINT64_MAX;
  std::ranges::sort(calls, {}, &Task::ticket);
  for (Task* call : calls) take_from_worker(state, *call);
  std::erase_if(calls, [](const Task* call) { return call->kind == Task::Kind::constructor; });
  return calls;
}

void end_one(State& state, Actor& actor, const Fault& cause, Ending ending) {
  const bool was_alive = actor.phase == Actor::Phase::alive;
  actor.phase = Actor::Phase::dead;
  actor.death = cause;
  vacate_seat(actor, cause.message, ending);
  Worker* worker = std::exchange(actor.worker, nullptr);
  if (actor.role == Actor::Role::owned) {
    state.past.dead_actors.next() = {actor.handle->id,  state.shown_id(actor.handle->job),
                                     actor.type,        actor.name,
                                     actor.wish.bundle, worker != nullptr ? worker->pid : 0,
                                     actor.restarts,    std::string(first_line(cause.message))};
    dismiss_host(state, actor, cause, ending);
  }
  release_confirmed(state, actor, true);
  if (worker != nullptr) {
    const bool is_at_rest = was_alive && worker->sent.empty() && worker->deferred.empty();
    if (actor.keeps_arguments && actor.constructor != nullptr) {
      for (Object* body : std::exchange(actor.constructor->rare.edit().pinned, {}))
        worker->pins.emplace(0, body);
    }
    worker->actor = nullptr;
    for (Task* call : take_sent_calls(state, *worker)) fail_loose_call(state, *call, cause, "did not finish");
    ending == Ending::graceful&& is_at_rest ? retire_worker(state, *worker) : kill_worker(state, *worker);
  }
  for (Task* call : std::exchange(actor.ready, {}).items())
    fail_loose_call(state, *call, cause, "did not run");
  for (const auto& [caller, line] : std::exchange(actor.held_back, {})) {
    for (Task* call : line.items()) fail_loose_call(state, *call, cause, "did not run");
  }
  if (actor.grant) return_grant(state, *actor.grant);
  actor.grant.reset();
  if (actor.constructor != nullptr) discard(state, *std::exchange(actor.constructor, nullptr));
  drop(state, actor.saved);
  if (actor.role == Actor::Role::proxy) return;
  if (!actor.handle->is_sealed) seal(state, *actor.handle, cause.kind, cause.message);
  answer_seekers(state, *actor.handle);
  give_up_name(state, *actor.handle, cause);
  if (actor.role == Actor::Role::hosted) end_hosting(state, actor);
}

/// The gang that a new member starts with. Throws a Failure unless a group's members come in order.
std::shared_ptr<Gang> gang_for(Worker& spawner, const ipc::Spawn& spawn) {
  const uint32_t size = spawn.least != 0 ? spawn.least : spawn.group_size;
  const size_t arrived = spawner.assembling ? spawner.assembling->members.size() : 0;
  const bool starts_alone = spawn.rank >= size || spawn.is_placed_alone;
  if (spawn.rank >= spawn.group_size || spawn.group_size > limits::group_members || size > spawn.group_size ||
      arrived != (starts_alone ? 0 : spawn.rank) || (arrived > 0 && spawner.assembling->size != size)) {
    ipc::Decoder::malformed();
  }
  if (starts_alone) return std::make_shared<Gang>(Gang{.unnamed = 1});
  if (spawn.rank == 0) spawner.assembling = std::make_shared<Gang>(Gang{.size = size, .unnamed = size});
  return spawn.rank + 1 == size ? std::exchange(spawner.assembling, nullptr) : spawner.assembling;
}

void take_seat(const State& state, Actor& actor) {
  const ipc::ActorSetup& setup = actor.setup;
  if (setup.group_size == 1 && setup.least == 0) return;
  if (setup.rank == 0) {
    actor.roll = std::make_shared<ipc::Roll>(ipc::Roll{.seats = std::vector<ipc::Seat>(setup.group_size)});
    return;
  }
  const Object* first = find_member(state, actor, 0);
  if (first == nullptr || first->actor() == nullptr || !first->actor()->roll ||
      first->actor()->roll->seats.size() != setup.group_size) {
    return;
  }
  actor.roll = first->actor()->roll;
}

}  // namespace

std::string describe_actor(const Actor& actor) {
  if (actor.type == nullptr) return "the actor";
  std::string text = fmt::format("actor `{}`", actor.type->name);
  if (!actor.name.empty()) return text + fmt::format(" \"{}\"", actor.name);
  return actor.setup.group_size > 1 ? text + fmt::format(" of rank {}", actor.setup.rank) : text;
}

void on_spawn(State& state, Worker& worker, const ipc::Spawn& spawn) {
  Function& type = function_of(state, spawn.constructor);
  const ipc::CallOptions& options = spawn.options;
  if (!options.bundle.flaw().empty() || spawn.concurrency == 0 || (spawn.detached && spawn.group_size > 1))
    ipc::Decoder::malformed();
  const std::shared_ptr<Gang> gang = gang_for(worker, spawn);
  Object& handle = create_object(state, worker, spawn.id);
  as_handle(state, handle).actor = std::make_unique<Actor>(Actor{
      .handle = &handle,
      .job = worker.job,
      .type = &type,
      .name = std::string(options.name),
      .wish = {options.bundle, options.labels, options.spread, options.reserved_bundle},
      .setup = {spawn.concurrency, spawn.rank, spawn.group_size, spawn.restarts != 0, false, spawn.least},
      .keeps_arguments = spawn.keeps_arguments,
      .restarts_left = spawn.restarts,
      .call_retries = options.retries.value_or(0),
      .call_timeout = std::max(options.timeout, Duration::zero())});
  Actor& actor = *handle.actor();
  take_seat(state, actor);
  Task& constructor = *(actor.constructor = &new_task(state, Task::Kind::constructor, worker.job, &type));
  constructor.actor = &actor;
  constructor.level = level_below(worker, options.priority);
  take_arguments(state, constructor, spawn.arguments);
  if (options.reservation) constructor.anchor = &hold(state, options.reservation);
  if (!actor.name.empty())
    hold(handle).more().naming = {actor.name,     type.name, spawn.get_if_exists,
                                  spawn.detached, worker.id, spawn.request};

  gang->members.push_back(gang->failure ? nullptr : &actor);
  if (gang->failure) return end_one(state, actor, gang->failure, Ending::abrupt);
  actor.gang = gang;
  actor.name.empty() ? on_member_named(state, *gang) : claim_name(state, handle);
}

void on_member_named(State& state, Gang& gang) {
  if (--gang.unnamed == 0) request_gang(state, gang);
}

void request_gang(State& state, Gang& gang) {
  const Actor& first =
      **std::ranges::find_if(gang.members, [](const Actor* each) { return each != nullptr; });
  const Task& constructor = *first.constructor;
  Task& request = *(gang.request = &new_task(state, Task::Kind::gang, first.job, first.type));
  request.rare.edit().gang = &gang;
  request.level = constructor.level;
  request.rare.edit().guest = constructor.rare->guest;
  // The cap on blocked workers is about tasks, and never holds an actor back.
  request.wanted = true;
  for (Object* dependency : constructor.dependencies) request.dependencies.push_back(&hold(*dependency));
  const bool is_spare = first.roll && first.setup.least != 0 && first.setup.rank >= first.setup.least;
  // Or it could take the room that those which must start together are waiting for.
  if (Object* leader = is_spare ? find_member(state, first, 0) : nullptr;
      leader != nullptr && !leader->is_sealed)
    request.dependencies.push_back(&hold(*leader));
  if (constructor.anchor != nullptr) request.anchor = &hold(*constructor.anchor);

  Need& need = begin_need(state, request, Need::For::actors);
  need.bundles.assign(gang.members.size(), first.wish.bundle);
  need.strategy = first.wish.spread ? Strategy::spread : Strategy::pack;
  need.is_optional = is_spare || (first.setup.least != 0 && first.handle->is_sealed);
  need.labels = first.wish.labels;
  need.reserved_bundle = first.wish.reserved_bundle;
  attach_demand(state, request, need);
  if (request.guest() && !request.demand->fits_here) return refuse(state, request);
  await_setting(state, request);
  await_arguments(state, request);
}

void drop_request(State& state, Gang& gang) {
  Task* request = std::exchange(gang.request, nullptr);
  if (request == nullptr) return;
  if (request->phase == Task::Phase::queued) state.queue.remove(*request);
  discard(state, *request);
}

void start_gang(State& state, Task& request) {
  Gang& gang = *request.rare->gang;
  // NCCL takes one rank a device.
  Devices taken;
  for (Actor* member : gang.members) {
    if (member == nullptr) continue;
    Grant grant = take_grant(state, *request.demand, request.demand->need->bundles.front(), taken);
    for (const uint32_t device : grant.devices) {
      if (std::ranges::count(taken, device) == 0) taken.push_back(device);
    }
    if (member->role == Actor::Role::hosted) tell_owner(state, *member, letter::News::That::granted);
    member->phase = Actor::Phase::granted;
    member->is_gated ? void(member->grant = std::move(grant)) : construct(state, *member, std::move(grant));
  }
  drop_request(state, gang);
}

void construct(State& state, Actor& actor, Grant grant) {
  Worker& worker = start_worker(state, *actor.job, Worker::Role::actor, &grant);
  worker.grant = std::move(grant);
  worker.actor = &actor;
  actor.worker = &worker;
  actor.phase = Actor::Phase::constructing;
  actor.constructor->attempt = actor.restarts;
  deliver(state, worker, *actor.constructor);
}

void on_constructed(State& state, Actor& actor, const Fault& outcome) {
  if (outcome) {
    actor.has_failed_to_start = true;
    const std::string message = fmt::format("{} failed to start: {}", describe_actor(actor), outcome.message);
    return end_actor(state, actor, {FaultKind::actor_died, message}, Ending::abrupt);
  }
  if (!actor.gang) return open_for_calls(state, actor);
  actor.phase = Actor::Phase::awaiting_group;
  open_if_complete(state, std::shared_ptr(actor.gang));
}

void on_saved(State& state, Worker& worker, const ipc::Saved& saved) {
  if (worker.actor == nullptr) return seal_with_value(state, nullptr, worker, saved.value, {});
  Actor& actor = *worker.actor;
  Object& object = take_value(state, actor.handle->job, worker, saved.value, saved.contained);
  drop(state, actor.saved);
  actor.saved = &object;
  ++actor.saves;
  if (actor.role == Actor::Role::hosted) tell_owner(state, actor, letter::News::That::saved);
}

bool spend_restart(Actor& actor) {
  if (actor.restarts_left == 0 || actor.constructor == nullptr) return false;
  if (actor.restarts_left > 0) --actor.restarts_left;
  ++actor.restarts;
  return true;
}

void on_actor_crash(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death) {
  Actor& actor = *worker.actor;
  const Fault cause{FaultKind::actor_died, describe_actor(actor) + " " + death};
  if (!spend_restart(actor)) return end_actor(state, actor, cause, Ending::abrupt);

  notify(state, *actor.job, fmt::format("{}; restarting it", first_line(cause.message)));
  if (actor.role == Actor::Role::hosted) tell_owner(state, actor, letter::News::That::restarted, cause);
  vacate_seat(actor, cause.message);
  actor.phase = Actor::Phase::constructing;
  const std::vector<Task*> calls = take_sent_calls(state, worker);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const bool runs_again = (*call)->ticket >= first_unclaimed || spend_retry(state, **call);
    runs_again ? requeue(state, **call) : fail_loose_call(state, **call, cause, "did not finish");
  }
  // It keeps its resources, so that a restart never waits.
  set_lent(state, *worker.grant, false);
  worker.actor = nullptr;
  construct(state, actor, *std::exchange(worker.grant, std::nullopt));
}

void end_actor(State& state, Actor& actor, Fault cause, Ending ending) {
  if (actor.phase == Actor::Phase::dead) return;
  const std::shared_ptr<Gang> gang = std::exchange(actor.gang, nullptr);
  if (gang) std::ranges::replace(gang->members, &actor, nullptr);
  end_one(state, actor, cause, ending);
  if (!gang) return;

  // A member that nobody wants any more is no reason for the others not to start.
  const bool has_others =
      std::ranges::any_of(gang->members, [](const Actor* each) { return each != nullptr; });
  if (ending == Ending::graceful && has_others && gang->unnamed == 0) {
    if (gang->request != nullptr && gang->request->phase == Task::Phase::forwarded)
      start_if_all_granted(state, *gang);
    return open_if_complete(state, gang);
  }
  drop_request(state, *gang);
  if (cause.kind == FaultKind::actor_died) cause.message = "its group did not start: " + cause.message;
  gang->failure = cause;
  for (Actor*& member : gang->members) {
    if (member == nullptr) continue;
    member->gang.reset();
    end_one(state, *std::exchange(member, nullptr), cause, Ending::abrupt);
  }
}

void on_kill(State& state, ObjectId id) {
  Object* handle = find_object(state, id);
  if (handle == nullptr) return;
  if (!state.owns(id)) post(state, id.owner, letter::Stop{id, true});
  if (handle->reservation())
    return give_up_name(state, *handle, {FaultKind::cancelled, "the reservation was released"});
  // A proxy dies at once, so that no later call from here overtakes the news.
  if (Actor* actor = actor_behind(*handle, state)) {
    end_actor(state, *actor, {FaultKind::actor_died, describe_actor(*actor) + " was killed with rt::kill"},
              Ending::abrupt);
  }
}

}  // namespace rt::node
