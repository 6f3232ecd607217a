/// Starting, finding and killing actors, and reserving bundles for them.

#include <fmt/core.h>

#include "encoding.hpp"
#include "functions.hpp"
#include "options.hpp"

namespace rt::client {
namespace {

/// The raylet holds an answer's actor once more for this process, even if the process holds it already.
rt_ref* accept_actor(Session& session, ObjectId id) {
  rt_ref* known = session.refs.find(id);
  if (known == nullptr) return session.refs.add(id);
  session.connection.send(ipc::Release{id});
  ++known->count;
  return known;
}

/// Each named member is answered with nothing if it got its name, or else with the actor that has it or a
/// fault.
void await_names(Session& session, Lock& lock, const std::vector<ipc::RequestId>& requests,
                 std::span<rt_ref*> actors) {
  std::optional<Refusal> refusal;
  for (size_t rank = 0; rank < requests.size(); ++rank) {
    const ipc::Answer answer = session.await_answer(lock, requests[rank]);
    if (answer.fault != FaultKind::none && !refusal) refusal.emplace(answer.fault, answer.message);
    if (answer.id) session.release(std::exchange(actors[rank], accept_actor(session, answer.id)));
  }
  if (!refusal) return;
  for (rt_ref* actor : actors) session.release(actor);
  throw Refusal(*refusal);
}

void check_count(int64_t count, const std::string& what) {
  if (count >= 1 && count <= limits::group_members) return;
  throw Failure(fmt::format("{} must be from 1 to {}, not {}", what, limits::group_members, count));
}

}  // namespace
}  // namespace rt::client

using namespace rt;
using namespace rt::client;

rt_status rt_spawn(const rt_function* constructor, const rt_options* options, rt_source arguments,
                   int64_t count, uint32_t flags, rt_ref** actors) {
  return guarded([&] {
    Session& session = Session::current();
    check_count(count, "the size of a group of `" + constructor->name + "`");
    ipc::Spawn spawn{.constructor = constructor->key,
                     .options = checked_options(*options, Callee::actor, constructor->name),
                     .restarts = options->restarts,
                     .concurrency = static_cast<uint32_t>(options->concurrency),
                     .group_size = static_cast<uint32_t>(count),
                     .keeps_arguments = (flags & RT_SPAWN_KEEPS_ARGUMENTS) != 0,
                     .get_if_exists = (flags & RT_SPAWN_GET_IF_EXISTS) != 0,
                     .detached = options->detached != 0};
    if (options->size > offsetof(rt_options, least_members)) spawn.least = options->least_members;
    if (spawn.least > spawn.group_size) throw Failure("an elastic group's `least` is over its `most`");
    const bool has_bundles =
        options->size > offsetof(rt_options, reserved_bundles) && options->reservation != nullptr;
    const size_t bundles = has_bundles ? std::max<size_t>(options->reserved_bundles, 1) : 1;
    const uint32_t first_bundle = spawn.options.reserved_bundle;
    spawn.is_placed_alone = bundles > 1;
    if ((flags & RT_SPAWN_SAVES) != 0 && spawn.restarts != 0 && spawn.concurrency > 1) {
      throw Failure(
          "an actor with `save` and `restarts` must have a `concurrency` of 1, so that its saves have an "
          "order");
    }
    if (spawn.detached && (flags & RT_SPAWN_GROUP) != 0)
      throw Failure("a group cannot be `detached`: spawn its members one by one");
    const std::string name(spawn.options.name);
    if (spawn.get_if_exists && name.empty()) throw Failure("get_or_spawn needs a `name` in its options");
    Encoded encoded(session, arguments, Encoded::Role::arguments);

    Lock lock = session.lock();
    spawn.id = session.mint(lock, spawn.group_size);
    spawn.arguments = encoded.take_arguments(lock);
    define(session, *constructor);
    std::vector<ipc::RequestId> requests;
    for (; spawn.rank < spawn.group_size; ++spawn.rank, ++spawn.id.serial) {
      const std::string member_name =
          (flags & RT_SPAWN_GROUP) != 0 ? fmt::format("{}/{}", name, spawn.rank) : name;
      if (!name.empty()) {
        spawn.options.name = member_name;
        spawn.request = requests.emplace_back(session.new_request());
      }
      spawn.options.reserved_bundle = first_bundle + spawn.rank % bundles;
      session.connection.write(spawn);
      actors[spawn.rank] = session.refs.add(spawn.id);
    }
    session.connection.flush();
    await_names(session, lock, requests, {actors, spawn.group_size});
  });
}

rt_status rt_kill(rt_ref* actor) {
  return guarded([&] {
    Session& session = Session::current();
    const Lock lock = session.lock();
    session.connection.send(ipc::Kill{actor->id});
  });
}

rt_status rt_find(const char* name, const char* class_spelling, rt_ref** actor) {
  return guarded([&] {
    Session& session = Session::current();
    const std::string class_name = class_spelling != nullptr ? name_in(class_spelling) : "";
    Lock lock = session.lock();
    *actor = accept_actor(session, session.ask(lock, ipc::Find{.name = name, .class_name = class_name}).id);
  });
}

rt_status rt_reserve(const rt_resources* const* bundles, size_t count, int32_t strategy,
                     const rt_options* options, rt_ref** reservation) {
  return guarded([&] {
    Session& session = Session::current();
    check_count(static_cast<int64_t>(count), "the number of bundles in a reservation");
    const ipc::CallOptions checked = checked_options(*options, Callee::reservation, "");
    ipc::Reserve reserve{.strategy = static_cast<Strategy>(strategy),
                         .labels = checked.labels,
                         .name = checked.name,
                         .detached = options->detached != 0};
    if (strategy < 0 || strategy > static_cast<int32_t>(Strategy::strict_spread))
      throw Failure("no such strategy");
    for (const rt_resources* bundle : std::span(bundles, count))
      reserve.bundles.push_back(checked_bundle(*bundle));

    Lock lock = session.lock();
    reserve.id = session.mint(lock);
    if (!reserve.name.empty()) reserve.request = session.new_request();
    session.connection.send(reserve);
    *reservation = session.refs.add(reserve.id);
    if (reserve.request != 0) await_names(session, lock, {reserve.request}, {reservation, 1});
  });
}
