/// An actor's life: it starts with its whole group or not at all, restarts if it may, and ends.

#include <fmt/core.h>

#include <algorithm>

#include "state.hpp"

namespace rt::node {
namespace {

std::shared_ptr<Gang> new_gang(State& state, Worker& creator, const ipc::Spawn& spawn, Function& type) {
  auto gang = std::make_shared<Gang>(Gang{.unconstructed = spawn.group_size});
  Task& request = *(gang->request = &new_task(state, Task::Kind::gang, creator, &type));
  request.gang = gang.get();
  request.level.priority = spawn.options.priority;
  // The cap on blocked workers is about tasks, and never holds an actor back.
  request.wanted = true;
  // Each member resolves one, when it has arrived and has its name.
  request.unresolved = spawn.group_size;
  for (const ObjectId id : spawn.arguments.dependencies) request.dependencies.push_back(&hold(state, id));
  for (Object* dependency : request.dependencies) await_object(request, *dependency);
  attach_demand(state, request, std::vector<Bundle>(spawn.group_size, spawn.options.bundle), &spawn.options);
  return gang;
}

void construct(State& state, Actor& actor, Grant grant) {
  Worker& worker = start_worker(state, *actor.job, Worker::Role::actor, &grant);
  worker.grant = std::move(grant);
  worker.actor = &actor;
  actor.worker = &worker;
  actor.phase = Actor::Phase::constructing;
  actor.constructor->attempt = actor.restarts;
  if (actor.keeps_arguments) {
    for (Object* argument : actor.constructor->dependencies) give_hold(worker, hold(*argument));
  }
  send_task(state, worker, *actor.constructor);
}

void open_for_calls(State& state, Actor& actor) {
  actor.phase = Actor::Phase::alive;
  if (!actor.handle->is_sealed) seal(state, *actor.handle);
  send_calls(state, actor);
}

/// Counts a member that was constructed, or that nobody needs any more.
void count_member(State& state, const std::shared_ptr<Gang>& gang) {
  if (--gang->unconstructed > 0) return;
  for (Actor* member : gang->members) {
    if (member == nullptr) continue;
    member->gang.reset();
    open_for_calls(state, *member);
  }
}

void drop_request(State& state, Gang& gang) {
  Task* request = std::exchange(gang.request, nullptr);
  if (request == nullptr) return;
  if (request->phase == Task::Phase::queued) state.queue.remove(*request);
  discard(state, *request);
}

/// Takes all that was sent to the actor's worker, oldest first.
std::vector<Task*> take_sent_calls(State& state, Worker& worker) {
  std::vector<Task*> calls = worker.sent.items();
  for (const auto& [ticket, call] : worker.deferred) calls.push_back(call);
  std::ranges::sort(calls, {}, &Task::ticket);
  for (Task* call : calls) take_from_worker(state, *call);
  std::erase_if(calls, [](const Task* call) { return call->kind == Task::Kind::constructor; });
  return calls;
}

/// For a call that is in no line.
void fail_loose_call(State& state, Task& call, const Fault& cause, const char* outcome) {
  call.actor = nullptr;
  fail(state, call, cause.kind, fmt::format("`{}` {}: {}", call.name(), outcome, cause.message));
}

void end_one(State& state, Actor& actor, const Fault& cause, Ending ending) {
  const bool was_alive = actor.phase == Actor::Phase::alive;
  actor.phase = Actor::Phase::dead;
  actor.death = cause;
  Worker* worker = std::exchange(actor.worker, nullptr);
  state.dead_actors.next() = {actor.handle->id, actor.handle->job,
                              actor.type,       actor.name,
                              actor.bundle,     worker != nullptr ? worker->pid : 0,
                              actor.restarts,   std::string(first_line(cause.message))};
  if (worker != nullptr) {
    const bool is_at_rest = was_alive && worker->sent.empty() && worker->deferred.empty();
    for (Task* call : take_sent_calls(state, *worker)) fail_loose_call(state, *call, cause, "did not finish");
    worker->actor = nullptr;
    ending == Ending::graceful&& is_at_rest ? retire_worker(state, *worker) : kill_worker(state, *worker);
  }
  for (Task* call : std::exchange(actor.ready, {}).items())
    fail_loose_call(state, *call, cause, "did not run");
  for (const auto& [caller, line] : std::exchange(actor.held_back, {})) {
    for (Task* call : line.items()) fail_loose_call(state, *call, cause, "did not run");
  }
  if (actor.constructor != nullptr) discard(state, *std::exchange(actor.constructor, nullptr));
  if (!actor.handle->is_sealed) seal(state, *actor.handle, cause.kind, cause.message);
  give_up_name(state, actor);
}

}  // namespace

std::string describe_actor(const Actor& actor) {
  std::string text = fmt::format("actor `{}`", actor.type->name);
  if (!actor.name.empty()) return text + fmt::format(" \"{}\"", actor.name);
  return actor.setup.group_size > 1 ? text + fmt::format(" of rank {}", actor.setup.rank) : text;
}

void on_spawn(State& state, Worker& worker, const ipc::Spawn& spawn) {
  Function& type = function_of(state, spawn.constructor);
  const size_t arrived = worker.assembling ? worker.assembling->members.size() : 0;
  if (spawn.rank != arrived || spawn.rank >= spawn.group_size || spawn.group_size > limits::group_members ||
      !spawn.options.bundle.flaw().empty()) {
    ipc::Decoder::malformed();
  }
  Object& handle = create_object(state, worker, spawn.id);
  if (spawn.rank == 0) worker.assembling = new_gang(state, worker, spawn, type);
  handle.actor = std::make_unique<Actor>(Actor{.handle = &handle,
                                               .job = worker.job,
                                               .type = &type,
                                               .bundle = spawn.options.bundle,
                                               .name = std::string(spawn.options.name),
                                               .get_if_exists = spawn.get_if_exists,
                                               .creator = worker.id,
                                               .request = spawn.request,
                                               .setup = {spawn.concurrency, spawn.rank, spawn.group_size},
                                               .keeps_arguments = spawn.keeps_arguments,
                                               .restarts_left = spawn.restarts,
                                               .call_retries = spawn.options.retries.value_or(0),
                                               .call_timeout = spawn.options.timeout,
                                               .gang = worker.assembling});
  Actor& actor = *handle.actor;
  actor.constructor = &new_task(state, Task::Kind::constructor, worker, &type);
  actor.constructor->actor = &actor;
  take_arguments(state, *actor.constructor, spawn.arguments);

  const std::shared_ptr<Gang> gang = actor.gang;
  gang->members.push_back(&actor);
  ++gang->living;
  if (gang->members.size() == spawn.group_size) worker.assembling.reset();
  if (gang->request == nullptr) {
    gang->members.back() = nullptr;
    actor.gang.reset();
    return end_one(state, actor, gang->failure, Ending::abrupt);
  }
  actor.name.empty() ? on_resolved(state, *gang->request, nullptr) : claim_name(state, actor);
}

void start_gang(State& state, Task& request) {
  Gang& gang = *request.gang;
  for (Actor* member : gang.members) {
    if (member != nullptr)
      construct(state, *member, take_grant(state, *request.demand, request.demand->need->bundles[0]));
  }
  drop_request(state, gang);
}

void on_constructed(State& state, Actor& actor, const ipc::Value& outcome) {
  if (outcome.fault != FaultKind::none) {
    const std::string message =
        fmt::format("{} failed to start: {}", describe_actor(actor), as_text(outcome.data));
    return end_actor(state, actor, {FaultKind::actor_died, message}, Ending::abrupt);
  }
  if (actor.restarts_left == 0) discard(state, *std::exchange(actor.constructor, nullptr));
  if (!actor.gang) return open_for_calls(state, actor);
  actor.phase = Actor::Phase::awaiting_group;
  count_member(state, std::shared_ptr(actor.gang));
}

void on_actor_crash(State& state, Worker& worker, ipc::Ticket first_unclaimed, const std::string& death) {
  Actor& actor = *worker.actor;
  const Fault cause{FaultKind::actor_died, describe_actor(actor) + " " + death};
  if (actor.restarts_left == 0) return end_actor(state, actor, cause, Ending::abrupt);

  if (actor.restarts_left > 0) --actor.restarts_left;
  ++actor.restarts;
  notify(state, *actor.job, fmt::format("{}; restarting it", first_line(cause.message)));
  if (actor.phase == Actor::Phase::awaiting_group) ++actor.gang->unconstructed;
  const std::vector<Task*> calls = take_sent_calls(state, worker);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    const bool runs_again = (*call)->ticket >= first_unclaimed || spend_retry(**call);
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
  const bool was_counted = actor.phase == Actor::Phase::awaiting_group;
  const bool was_unclaimed = actor.request != 0;
  end_one(state, actor, cause, ending);
  if (!gang) return;

  gang->members[actor.setup.rank] = nullptr;
  if (ending == Ending::graceful && --gang->living > 0 && !was_unclaimed) {
    if (!was_counted) count_member(state, gang);
    return;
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

}  // namespace rt::node
