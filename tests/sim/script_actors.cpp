/// The steps that deal with actors, groups and reservations.

#include <algorithm>
#include <set>

#include "script.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

const Bundle one_slot{.custom = {{slot_resource, one_unit}}};
const Bundle slot_and_half_cpu{.cpus = one_unit / 2, .custom = {{slot_resource, one_unit}}};

/// Holding resources while waiting for the budget would be a deadlock of the program's own making.
class IgnoreBudget {
 public:
  explicit IgnoreBudget(Process& process)
      : process_(process), was_heeded_(std::exchange(process.heeds_budget, false)) {}
  IgnoreBudget(const IgnoreBudget&) = delete;
  ~IgnoreBudget() { process_.heeds_budget = was_heeded_; }

 private:
  Process& process_;
  bool was_heeded_;
};

/// Ends with the step that holds a group, or with that step's process.
struct Wanted {
  Oracle& oracle;
  const Refs& members;
  ~Wanted() {
    for (const Ref& member : members) oracle.actor(member->id).may_serve_alone = true;
  }
};

Breed draw_breed(Random& random) {
  Breed breed;
  breed.fact.restarts = random.one_of({0, 1, 3, ipc::unlimited, ipc::unlimited});
  breed.fact.saves = breed.fact.restarts != 0 && random.percent(60);
  breed.keeps_arguments = random.percent(20);
  return breed;
}

}  // namespace

Order Script::draft_call(const Ref& actor) {
  Order order = draft(Fact::Body::method);
  order.actor = actor;
  order.fact.kind = Fact::Kind::call;
  order.fact.bundle = nullptr;
  order.fact.retries = random_.one_of({0, 0, 0, 2, ipc::unlimited});
  order.fact.work /= 4;
  return order;
}

Routine<> Script::spawn_actor() {
  Order order = draft(Fact::Body::constructor);
  order.fact.bundle = &no_resources;
  order.fact.retries = 0;
  order.fact.throws = has(Feature::throwing, 3);
  if (random_.percent(40)) add_arguments(order);
  choose_place(order);
  order.spreads = random_.percent(70);
  const Breed breed = draw_breed(random_);
  const Refs actors = co_await spawn(process_, order, breed);
  for (const Ref& actor : actors) keep(actor);
  co_return {};
}

/// A named actor takes no ref as an argument, since the task behind that ref could find it and wait for it.
Routine<> Script::use_name() {
  const std::string name = fmt::format("name-{}", random_.below(3));
  if (random_.percent(50)) {
    const Ref actor = co_await find_actor(process_, name);
    keep(actor);
    co_return {};
  }
  Order order = draft(Fact::Body::constructor);
  order.fact.bundle = &no_resources;
  order.fact.retries = 0;
  order.spreads = random_.percent(70);
  Breed breed = draw_breed(random_);
  breed.fact.name = name;
  breed.fact.is_detached = random_.percent(40);
  breed.get_if_exists = random_.percent(60);
  const Refs actors = co_await spawn(process_, order, breed);
  for (const Ref& actor : actors) keep(actor);
  co_return {};
}

Routine<> Script::call_actor() {
  if (actors_.empty()) co_return {};
  const Ref actor = random_.pick(actors_);
  for (int count = random_.one_of({1, 1, 2, 4, 8}); count > 0; --count) {
    Order order = draft_call(actor);
    if (random_.percent(40)) add_arguments(order);
    add_hazards(order.fact);
    order.fact.depth = has(Feature::nesting, 10) ? 1 : 0;
    order.fact.is_deferred = !oracle_.actor(actor->id).saves && random_.percent(10);
    const Ref call = co_await submit(process_, order);
    if (call && !order.dependencies.empty()) unfinished_calls_.push_back(call);
    if (random_.percent(85)) keep(call);
  }
  co_return {};
}

Routine<> Script::kill_actor() {
  if (actors_.empty()) co_return {};
  const ObjectId id = random_.pick(actors_)->id;
  oracle_.fact(id).excuse(FaultKind::actor_died);
  process_.send(ipc::Kill{id});
  co_return {};
}

Routine<> Script::use_group() {
  const IgnoreBudget ignore(process_);
  Order order = draft(Fact::Body::constructor);
  order.fact.bundle = random_.percent(50) ? &one_slot : &slot_and_half_cpu;
  order.fact.retries = 0;
  order.fact.is_choosy = true;
  order.spreads = random_.percent(50);
  Breed breed = draw_breed(random_);
  // Every node holds two of either bundle.
  breed.count = random_.between(1, std::min<int>(5, 2 * std::ssize(scenario_.machines)));
  if (random_.percent(30)) breed.least = random_.between(1, static_cast<int>(breed.count));
  const Refs members = co_await spawn(process_, order, breed);
  const Wanted wanted{oracle_, members};
  for (int rounds = random_.one_of({0, 1, 1, 3}); rounds > 0; --rounds) {
    Refs calls;
    for (const Ref& member : members) {
      Order call = draft_call(member);
      Ref ref = co_await submit(process_, call);
      calls.push_back(std::move(ref));
    }
    for (const Ref& call : calls) co_await get(process_, call);
  }
  co_return {};
}

Routine<> Script::use_reservation() {
  const IgnoreBudget ignore(process_);
  const auto strategy = static_cast<Strategy>(random_.below(4));
  const int nodes = std::ssize(scenario_.machines);
  const int size = random_.between(1, strategy == Strategy::strict_pack || nodes == 1 ? 2 : 4);
  const Bundle& bundle = random_.percent(50) ? one_slot : slot_and_half_cpu;
  const ObjectId id = process_.mint();
  Fact fact{.kind = Fact::Kind::reservation, .is_choosy = true, .bundle = &bundle};
  fact.is_impossible = strategy == Strategy::strict_spread && size > nodes;
  oracle_.add(process_, id, fact);
  process_.send(ipc::Reserve{id, strategy, std::vector(size, bundle)});
  const Ref reservation = process_.accept(id);
  if (random_.percent(10)) co_return {};
  if (random_.percent(50)) {
    const bool is_held = co_await await_ready(process_, reservation);
    require(!is_held || !fact.is_impossible, "all or none", "reservation {} has more nodes than there are",
            id);
  }

  Refs results;
  Refs actors;
  for (int index = 0; index < size; ++index) {
    Order order = draft(Fact::Body::leaf);
    order.fact.bundle = &bundle;
    order.reservation = reservation;
    order.reserved_bundle = index;
    if (has(Feature::actors, 30)) {
      order.fact.retries = 0;
      const Breed breed = draw_breed(random_);
      const Refs spawned = co_await spawn(process_, order, breed);
      order = draft_call(actors.emplace_back(spawned.front()));
    }
    Ref ref = co_await submit(process_, order);
    results.push_back(std::move(ref));
  }
  std::set<Owner> places;
  bool all_ran = true;
  for (const Ref& result : results) {
    const Got got = co_await get(process_, result);
    all_ran = all_ran && !got.fault;
    places.insert(got.value.made_on);
  }
  // A result that is kept must not keep the reservation.
  if (random_.percent(30)) keep(results.front());
  if (!all_ran || oracle_.losses() > oracle_.fact(id).losses_at_birth) co_return {};
  require(strategy != Strategy::strict_pack || places.size() == 1, "placement",
          "reservation {} is not packed", id);
  require(strategy != Strategy::strict_spread || std::ssize(places) == size, "placement",
          "reservation {} is not spread", id);
  co_return {};
}

}  // namespace rt::sim
