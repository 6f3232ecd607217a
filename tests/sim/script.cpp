/// The steps that deal with tasks and values.

#include "script.hpp"

#include <algorithm>
#include <array>

#include "world.hpp"

namespace rt::sim {
namespace {

constexpr size_t most_refs_kept = 20;

const Bundle half_cpu{.cpus = one_unit / 2};
const Bundle two_cpus{.cpus = 2 * one_unit};
const Bundle one_gpu{.cpus = one_unit, .gpus = one_unit};
const Bundle half_gpu{.gpus = one_unit / 2};
const Bundle cpu_and_slot{.cpus = one_unit, .custom = {{slot_resource, one_unit}}};

bool suits(const node::Config& machine, const Fact& fact) {
  return fact.bundle->cpus <= machine.total.cpus &&
         fact.bundle->gpus <= std::ssize(machine.gpus) * one_unit &&
         has_labels(machine.labels, machine.name, fact.labels);
}

}  // namespace

Script::Script(Process& process, uint64_t seed, uint8_t depth, const Refs& given)
    : process_(process),
      oracle_(process.world.oracle),
      scenario_(process.world.scenario),
      random_(seed),
      depth_(depth) {
  for (const Ref& ref : given) keep(ref);
}

bool Script::has(Feature feature, uint64_t percent) {
  return scenario_.has(feature) && random_.percent(percent);
}

void Script::keep(const Ref& ref) {
  if (!ref) return;
  Refs& pool = oracle_.fact(ref->id).kind == Fact::Kind::actor ? actors_ : values_;
  if (pool.size() < most_refs_kept) return pool.push_back(ref);
  random_.pick(pool) = ref;
}

Refs Script::some_refs() {
  Refs refs;
  while (has(Feature::refs_in_values, 45)) {
    const Refs& pool = random_.percent(30) ? actors_ : values_;
    if (!pool.empty()) refs.push_back(random_.pick(pool));
  }
  return refs;
}

Routine<> Script::run(int steps) {
  for (int i = 0; i < steps; ++i) co_await step();
  for (const Ref& call : unfinished_calls_) co_await get(process_, call);
  const Refs values = values_;
  for (const Ref& ref : values) {
    if (process_.assignment.is_driver || random_.percent(50)) co_await get(process_, ref);
  }
  co_return {};
}

Routine<> Script::look_back() {
  if (random_.percent(30)) co_return {};
  co_await process_.sleep(random_.between({}, scenario_.span + 4s));
  for (const Ref& ref : Refs(values_)) co_await read(ref);
  co_await run(scenario_.driver_steps / 4);
  co_return {};
}

Routine<> Script::step() {
  struct Choice {
    int weight;
    std::optional<Feature> feature;
    Routine<> (Script::*step)();
  };
  static constexpr std::array choices{
      Choice{20, {}, &Script::run_task},
      Choice{5, {}, &Script::put_value},
      Choice{10, {}, &Script::read_value},
      Choice{4, {}, &Script::drop_ref},
      Choice{6, {}, &Script::idle},
      Choice{4, Feature::bursts, &Script::run_burst},
      Choice{4, Feature::chains, &Script::run_chain},
      Choice{4, Feature::cancelling, &Script::cancel_task},
      Choice{4, Feature::streams, &Script::consume_stream},
      Choice{5, Feature::actors, &Script::spawn_actor},
      Choice{14, Feature::actors, &Script::call_actor},
      Choice{4, Feature::names, &Script::use_name},
      Choice{6, Feature::names, &Script::call_actor},
      Choice{1, Feature::killing, &Script::kill_actor},
      Choice{3, Feature::groups, &Script::use_group},
      Choice{3, Feature::reservations, &Script::use_reservation},
  };
  while (true) {
    const Choice& choice = random_.pick(choices);
    if (random_.between(1, 20) <= choice.weight && (!choice.feature || scenario_.has(*choice.feature)))
      return (this->*choice.step)();
  }
}

Order Script::draft(Fact::Body body) {
  const Duration longest = random_.one_of<Duration>({200us, 5ms, 5ms, 50ms, scenario_.span / 4});
  return {.fact = {.body = body,
                   .is_large = has(Feature::large_values, 50),
                   .retries = random_.one_of({3, 3, 3, 0, 1, ipc::unlimited, ipc::unlimited}),
                   .seed = random_.next(),
                   .work = random_.between(10us, longest),
                   .bundle = &one_cpu}};
}

void Script::add_arguments(Order& order) {
  while (!values_.empty() && random_.percent(40)) order.dependencies.push_back(random_.pick(values_));
  order.contained = some_refs();
  order.stores_arguments = has(Feature::large_values, 10);
}

void Script::add_hazards(Fact& fact) {
  fact.throws = has(Feature::throwing, 5);
  if (has(Feature::timeouts, 15)) fact.timeout = random_.between(fact.work / 2 + 1us, 4 * fact.work + 10ms);
}

void Script::choose_place(Order& order) {
  Fact& fact = order.fact;
  order.spreads = random_.percent(scenario_.spread_percent);
  if (!has(Feature::placement, 40)) return;
  order.priority = random_.between(-1, 1);
  if (random_.percent(20)) fact.labels = {{"zone", random_.percent(50) ? "even" : "odd"}};
  if (random_.percent(20))
    fact.labels = {{std::string(node_name_label), random_.pick(scenario_.machines).name}};
  if (fact.body == Fact::Body::leaf)
    fact.bundle =
        random_.one_of({&one_cpu, &half_cpu, &two_cpus, &one_gpu, &half_gpu, &cpu_and_slot, &no_resources});
  const auto fitting =
      std::ranges::count_if(scenario_.machines, [&](const auto& each) { return suits(each, fact); });
  fact.is_impossible = fitting == 0;
  fact.is_choosy = fitting < std::ssize(scenario_.machines);
}

Routine<> Script::launch(Order& order) {
  const Ref ref = co_await submit(process_, order);
  keep(ref);
  co_return {};
}

Routine<> Script::read(Ref ref) {
  const Instant deadline =
      random_.percent(10) ? process_.world.timeline.now() + random_.between(1us, 50ms) : never;
  const Got got = co_await get(process_, ref, deadline);
  for (const Ref& inner : got.refs) keep(inner);
  co_return {};
}

Routine<> Script::run_task() {
  const bool nests = depth_ > 0 && has(Feature::nesting, 45);
  Order order = draft(nests ? Fact::Body::nested : Fact::Body::leaf);
  order.fact.depth = nests ? depth_ - 1 : 0;
  add_arguments(order);
  add_hazards(order.fact);
  choose_place(order);
  co_await launch(order);
  co_return {};
}

/// Short tasks of one function are sent ahead, taken back, and forwarded in batches.
Routine<> Script::run_burst() {
  Refs burst;
  for (int count = random_.between(5, process_.assignment.is_driver ? 40 : 10); count > 0; --count) {
    Order order = draft(Fact::Body::brief);
    order.fact.retries = 3;
    order.fact.is_large = has(Feature::large_values, 5);
    order.fact.work = random_.percent(97) ? random_.between(5us, 60us) : 300ms;
    if (!values_.empty() && random_.percent(10)) order.dependencies.push_back(values_.front());
    Ref ref = co_await submit(process_, order);
    if (ref) burst.push_back(std::move(ref));
  }
  for (const Ref& ref : burst) {
    if (random_.percent(10)) keep(ref);
    if (random_.percent(80)) co_await get(process_, ref);
  }
  co_return {};
}

/// Only the last link is kept, so that a lost one needs its whole lineage.
Routine<> Script::run_chain() {
  Ref last = values_.empty() || random_.percent(50) ? nullptr : random_.pick(values_);
  for (int count = random_.between(2, 6); count > 0; --count) {
    Order order = draft(Fact::Body::leaf);
    order.fact.is_large = has(Feature::large_values, 80);
    order.spreads = random_.percent(60);
    if (last) order.dependencies.push_back(last);
    last = co_await submit(process_, order);
  }
  keep(last);
  co_return {};
}

Routine<> Script::put_value() {
  const Refs contained = some_refs();
  const Ref ref = co_await put(process_, contained, has(Feature::large_values, 60));
  keep(ref);
  co_return {};
}

Routine<> Script::read_value() {
  if (!values_.empty()) co_await read(random_.pick(values_));
  co_return {};
}

Routine<> Script::drop_ref() {
  Refs& pool = random_.percent(25) ? actors_ : values_;
  if (pool.empty()) co_return {};
  std::swap(random_.pick(pool), pool.back());
  pool.pop_back();
  co_return {};
}

Routine<> Script::cancel_task() {
  if (values_.empty()) co_return {};
  const ObjectId id = (random_.percent(50) ? values_.back() : random_.pick(values_))->id;
  oracle_.fact(id).excuse(FaultKind::cancelled);
  process_.send(ipc::Cancel{id});
  co_return {};
}

Routine<> Script::idle() {
  const Duration longest =
      process_.assignment.is_driver ? 10 * scenario_.span / scenario_.driver_steps : 20ms;
  co_await process_.sleep(random_.between(1us, longest));
  co_return {};
}

Routine<> Script::consume_stream() {
  Order order = draft(Fact::Body::stream);
  order.fact.items = random_.one_of({0, 1, 5, 12, 24});
  order.fact.work /= order.fact.items + 1;
  order.fact.throws = has(Feature::throwing, 10);
  order.spreads = random_.percent(60);
  const Ref stream = co_await submit(process_, order);
  const uint32_t wanted = random_.percent(80) ? order.fact.items + 1 : random_.below(order.fact.items + 1);
  for (uint32_t index = 0; stream && index < wanted; ++index) {
    const Ref item = next_item(process_, stream, index);
    const Got got = co_await get(process_, item);
    if (got.fault) break;
    if (random_.percent(15)) keep(item);
    if (random_.percent(10)) co_await process_.sleep(random_.between(1us, 100ms));
  }
  // As the destructor of rt::Stream does.
  if (stream) process_.send(ipc::Cancel{stream->id});
  co_return {};
}

}  // namespace rt::sim
