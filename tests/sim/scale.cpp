#include "scale.hpp"

#include <algorithm>

#include "api.hpp"
#include "run.hpp"

namespace rt::sim {
namespace {

constexpr uint32_t fan_out = 10;
constexpr Duration task_time = 20ms;

Order order_of(Process& process, Fact::Body body, const Bundle* bundle) {
  return {.fact = {.body = body,
                   .retries = 3,
                   .seed = process.world.random.next(),
                   .work = task_time,
                   .bundle = bundle}};
}

Routine<> get_all(Process& process, const Refs& refs) {
  for (const Ref& ref : refs) process.watch(*ref);
  for (const Ref& ref : refs) co_await get(process, ref);
  co_return {};
}

/// Its tasks come at once and are far more than one node runs at a time, so that many are forwarded.
Routine<Refs> run_share(Process& process) {
  Refs actors;
  Refs results;
  const Breed breed;
  while (actors.size() < actors_per_node) {
    Order order = order_of(process, Fact::Body::constructor, &no_resources);
    order.spreads = true;
    const Refs spawned = co_await spawn(process, order, breed);
    Order call = order_of(process, Fact::Body::method, nullptr);
    call.fact.kind = Fact::Kind::call;
    call.actor = actors.emplace_back(spawned.front());
    Ref ref = co_await submit(process, call);
    results.push_back(std::move(ref));
  }
  for (int i = 0; i < tasks_per_node; ++i) {
    Order order = order_of(process, Fact::Body::leaf, &one_cpu);
    // Every tenth takes an earlier result, which is large.
    order.fact.is_large = i % 10 == 0;
    if (i % 10 == 1) order.dependencies.push_back(results.back());
    Ref ref = co_await submit(process, order);
    results.push_back(std::move(ref));
  }
  co_await get_all(process, results);
  co_return actors;
}

}  // namespace

Routine<Refs> run_branch(Process& process, uint32_t shares) {
  Refs refs;
  if (shares == 1 && !process.assignment.is_driver) {
    refs = co_await run_share(process);
    co_return refs;
  }
  for (uint32_t parts = std::min(shares, fan_out); parts > 0; --parts) {
    Order order = order_of(process, Fact::Body::branch, &one_cpu);
    order.fact.items = shares / parts;
    shares -= order.fact.items;
    order.spreads = true;
    Ref ref = co_await submit(process, order);
    refs.push_back(std::move(ref));
  }
  co_await get_all(process, refs);
  co_return refs;
}

ScaleFigures run_scale(int nodes, bool prints) {
  reset_heap_peaks();
  World world(scale_scenario(nodes), prints);
  boot_cluster(world);
  world.machines.front().host->submit_job();
  finish(world);
  require(world.oracle.faults_seen == 0 && world.oracle.losses() == 0, "scale", "something failed");
  const auto has_worked = [](const auto& entry) { return entry.second->ring_messages > 0; };
  return {.tasks = world.oracle.tasks_started,
          .actors = world.oracle.actors_started,
          .messages = world.network.frames + 2 * world.control.requests,
          .frame_bytes = world.network.frame_bytes,
          .control_requests = world.control.requests,
          .busy_nodes = static_cast<uint64_t>(std::ranges::count_if(world.hosts, has_worked)),
          .node_bytes = peak_heap_bytes(Account::nodes),
          .control_bytes = peak_heap_bytes(Account::control),
          .simulated = world.timeline.now() - Timeline::origin};
}

}  // namespace rt::sim
