#include <numeric>

#include "across/nodes.hpp"

namespace {

void note_range(const rt::Actor<Gate>& gate, int first, int count) {
  for (int i = 1; i < count; ++i) gate.call<&Gate::note>(first + i - 1);
  rt::get(gate.call<&Gate::note>(first + count - 1));
}
int add_to(const rt::Actor<Ledger>& ledger, int amount) { return rt::get(ledger.call<&Ledger::add>(amount)); }
int add_to_named() { return add_to(rt::find<Ledger>("books"), 1); }
void kill_named() { rt::kill(rt::find<Ledger>("books")); }
rt::Actor<Ledger> spawn_here() { return rt::spawn<Ledger>(size_t{1}); }

}  // namespace

TEST_CASE("calls from several nodes to an actor on another each keep their order") {
  const auto gate = on("a").spawn<Gate>();
  rt::get({on("b").remote<note_range>(gate, 0, 2000), on("g").remote<note_range>(gate, 2000, 2000),
           on("a").remote<note_range>(gate, 4000, 2000)});
  std::vector<int> seen = rt::get(gate.call<&Gate::arrivals>());
  std::ranges::stable_sort(seen, {}, [](int value) { return value / 2000; });
  std::vector<int> expected(6000);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK((seen == expected));
}

TEST_CASE("an actor on another node ends with its last handle") {
  auto ledger = on("a").spawn<Ledger>(size_t{1});
  CHECK(rt::get(on("b").remote<add_to>(ledger, 2)) == 2);
  const int pid = rt::get(ledger.call<&Ledger::pid>());
  ledger = {};
  CHECK(is_gone(pid));
}

TEST_CASE("a named actor is found and killed from any node") {
  const auto ledger = rt::with({.name = "books", .node = "a"}).spawn<Ledger>(size_t{1});
  CHECK(rt::get(on("b").remote<add_to_named>()) == 1);
  const int pid = rt::get(ledger.call<&Ledger::pid>());
  rt::get(on("g").remote<kill_named>());
  CHECK(is_gone(pid));
  CHECK_HAS(failure_of<rt::ActorDied>(ledger.call<&Ledger::add>(1)), "rt::kill");
}

TEST_CASE("a group spans nodes, all or none") {
  REQUIRE(all_is_free());
  auto blocker = rt::with({.cpus = 1, .node = "b"}).spawn<Gate>();
  rt::get(blocker.ready());
  const auto team = rt::with({.cpus = 1}).spawn_group<Ledger>(4, size_t{1});
  CHECK(rt::get(on("a").remote<own_node>(), 60s) == "a");
  CHECK(rt::wait(std::vector{team.ready()}, 1, 0).ready.empty());
  blocker = {};
  CHECK(distinct(rt::get(team.call<&Ledger::node>(), 60s)) == 4);
}

TEST_CASE("an actor whose node dies comes back on another with its state, small or large, up to its limit") {
  for (const size_t state_size : {size_t{1}, size_t{1} << 19}) {
    const auto ledger = in_the_west({.restarts = 1}).spawn<Ledger>(state_size);
    CHECK(rt::get(on("g").remote<add_to>(ledger, 5)) == 5);
    crash(rt::get(ledger.call<&Ledger::node>()));
    CHECK(add_to(ledger, 1) == 6);
    CHECK(rt::get(on("g").remote<add_to>(ledger, 1)) == 7);
    crash(rt::get(ledger.call<&Ledger::node>()));
    CHECK_HAS(failure_of<rt::ActorDied>(ledger.call<&Ledger::add>(1)), "died");
  }
}

TEST_CASE("a call in flight to a node that dies runs at most once, unless it has retries") {
  const auto gate = rt::with({.restarts = 1, .node = "a"}).spawn<Gate>();
  const auto once = gate.call<&Gate::pass>(1);
  const auto again = gate.with({.retries = 1}).call<&Gate::pass>(2);
  await_arrivals(gate, 2);
  crash("a");
  failure_of<rt::ActorDied>(once);
  gate.call<&Gate::open>();
  CHECK(rt::get(again, 60s) == 2);
  CHECK(rt::get(gate.call<&Gate::arrivals>()) == std::vector{2});
}

TEST_CASE("an actor dies with the node that owns it") {
  const rt::Actor<Ledger> ledger = rt::get(on("b").remote<spawn_here>());
  CHECK(add_to(ledger, 1) == 1);
  crash("b");
  CHECK_HAS(failure_of<rt::ActorDied>(ledger.call<&Ledger::add>(1)), "owned the actor");
}
