/// Submitting tasks and calls, and starting and finding actors.

#include <array>

#include "api.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

constexpr std::array body_names{"", "brief", "leaf", "nested", "stream", "Counter", "add", "branch"};
constexpr std::string_view class_name = body_names[static_cast<size_t>(Fact::Body::constructor)];

/// What a message's Arguments borrow from.
struct PackedArguments {
  Packed packed;
  std::vector<ObjectId> dependencies;
  std::vector<ObjectId> contained;
  Ref stored;

  ipc::Arguments view() const {
    if (stored) return {.dependencies = dependencies, .stored_bytes = packed.bytes.size()};
    return {as_bytes(packed.bytes), dependencies, contained};
  }
};

Routine<PackedArguments> pack_arguments(Process& process, const Order& order, ObjectId subject) {
  PackedArguments arguments;
  arguments.dependencies = ids_of(order.dependencies);
  arguments.contained = ids_of(order.contained);
  const Payload payload{.answer = order.fact.seed, .subject = subject, .refs = arguments.contained};
  arguments.packed = co_await pack(process, payload, order.stores_arguments);
  if (!arguments.packed.block) co_return arguments;
  const ObjectId id = process.mint();
  process.world.oracle.add(process, id,
                           {.kind = Fact::Kind::put, .is_large = true, .answer = order.fact.seed});
  process.send(ipc::Put{id, arguments.packed.value(), arguments.contained});
  arguments.stored = process.accept(id);
  arguments.dependencies.push_back(id);
  co_return arguments;
}

/// Works out the answer, and what the outcome rests on.
void complete(Oracle& oracle, Order& order, const PackedArguments& arguments) {
  Fact& fact = order.fact;
  fact.answer = fact.seed;
  for (const Ref& ref : order.dependencies) fact.answer = blend(fact.answer, oracle.fact(ref->id).answer);
  fact.needs = arguments.dependencies;
  fact.has_refs = !order.contained.empty();
  if (order.actor) fact.needs.push_back(fact.actor = order.actor->id);
  if (order.reservation) fact.needs.push_back(order.reservation->id);
}

ipc::CallOptions options_of(const Order& order) {
  return {.bundle = order.fact.bundle != nullptr ? *order.fact.bundle : Bundle{},
          .retries = order.fact.retries,
          .priority = order.priority,
          .timeout = order.fact.timeout,
          .reservation = order.reservation ? order.reservation->id : ObjectId{},
          .reserved_bundle = order.reserved_bundle,
          .labels = order.fact.labels,
          .spread = order.spreads};
}

/// A task with no options takes the raylet's fastest path.
bool is_plain(const Order& order) {
  const Fact& fact = order.fact;
  return fact.bundle == &one_cpu && fact.retries == 3 && fact.timeout == Duration::zero() &&
         fact.labels.empty() && !order.reservation && order.priority == 0 && !order.spreads;
}

ipc::FunctionKey define(Process& process, Fact::Body body) {
  const auto key = static_cast<ipc::FunctionKey>(body);
  process.define(key, body_names[key]);
  return key;
}

}  // namespace

const Bundle no_resources;
const Bundle one_cpu{.cpus = one_unit};

Routine<Ref> submit(Process& process, Order& order) {
  const auto has_budget = [&] {
    return !process.heeds_budget || process.spent_bytes <= process.assignment.submit_budget_bytes;
  };
  co_await process.block("its budget", has_budget, never, true);
  const ObjectId id = process.mint();
  const PackedArguments arguments = co_await pack_arguments(process, order, id);
  if (arguments.packed.refusal) co_return nullptr;

  complete(process.world.oracle, order, arguments);
  order.fact.caller = process.pid;
  order.fact.order = ++process.calls_made;
  process.world.oracle.add(process, id, order.fact);
  ipc::Submit message{id, define(process, order.fact.body), order.fact.actor, {}, arguments.view()};
  if (!is_plain(order)) message.options = options_of(order);
  process.spent_bytes += message.arguments.charge();
  process.send(message);
  co_return process.accept(id);
}

Routine<Refs> spawn(Process& process, Order& order, const Breed& breed) {
  Oracle& oracle = process.world.oracle;
  std::vector<ObjectId> ids;
  while (ids.size() < breed.count) ids.push_back(process.mint());
  const PackedArguments arguments = co_await pack_arguments(process, order, ids.front());
  Refs actors;
  if (arguments.packed.refusal) co_return actors;

  order.fact.kind = Fact::Kind::actor;
  order.fact.body = Fact::Body::constructor;
  complete(oracle, order, arguments);
  const std::string& name = breed.fact.name;
  ipc::Spawn message{.constructor = define(process, order.fact.body),
                     .options = options_of(order),
                     .arguments = arguments.view(),
                     .restarts = breed.fact.restarts,
                     .group_size = breed.count,
                     .least = breed.least,
                     .keeps_arguments = breed.keeps_arguments,
                     .get_if_exists = breed.get_if_exists,
                     .detached = breed.fact.is_detached,
                     .request = name.empty() ? 0 : process.new_request()};
  message.options.name = name;
  const uint32_t together = breed.least != 0 ? breed.least : breed.count;
  for (const ObjectId id : ids) {
    oracle.add(process, id, order.fact);
    oracle.actor(id) = breed.fact;
    // Until it has its name, it ends with its job.
    oracle.actor(id).is_detached = false;
    if (ids.size() > 1) oracle.actor(id).group.assign(ids.begin(), ids.begin() + together);
    if (message.rank >= together) oracle.actor(id).may_serve_alone = true;
    message.id = id;
    process.send(message);
    ++message.rank;
    actors.push_back(process.accept(id));
  }
  if (name.empty()) co_return actors;

  const ObjectId earlier = oracle.holder_of(name);
  const ipc::Answer answer = co_await process.answer_to("a name", message.request);
  if (answer.fault != FaultKind::none) {
    if (!breed.get_if_exists) oracle.fact(ids.front()).excuse(FaultKind::name_taken);
    oracle.on_fault(process, ids.front(), answer.fault, answer.message);
    co_return Refs();
  }
  oracle.actor(ids.front()).is_detached = breed.fact.is_detached;
  if (answer.id) actors.front() = process.accept(answer.id);
  oracle.on_name_resolved(process, name, earlier, actors.front()->id);
  co_return actors;
}

Routine<Ref> find_actor(Process& process, const std::string& name) {
  Oracle& oracle = process.world.oracle;
  const ObjectId earlier = oracle.holder_of(name);
  const ipc::RequestId request = process.new_request();
  process.send(ipc::Find{request, name, class_name});
  const ipc::Answer answer = co_await process.answer_to("a name", request);
  require(answer.id || answer.fault == FaultKind::not_found || oracle.is_doomed(process), "justified error",
          "a search for a name fails: {}", answer.message);
  oracle.on_name_resolved(process, name, earlier, answer.id);
  co_return answer.id ? process.accept(answer.id) : nullptr;
}

}  // namespace rt::sim
