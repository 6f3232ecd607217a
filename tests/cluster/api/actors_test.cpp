#include <fstream>
#include <latch>
#include <numeric>

#include "support.hpp"

namespace {

struct Base {
  int pid() const { return ::getpid(); }
};

struct Counter : Base {
  explicit Counter(int start) : total(start) {
    if (start < 0 && rt::context().rank == -start) throw std::runtime_error("bad start");
  }
  int add(int n) { return total += n; }
  int peek() const& { return total; }
  static int twice(int n) { return 2 * n; }
  int fail() { throw std::runtime_error("not today"); }
  int crash() { return rt::context().attempt == 0 ? std::raise(SIGKILL) : -1; }
  int rank() const { return rt::context().rank * 100 + rt::context().group_size; }
  int total;
};

struct Meeting {
  int meet() {
    everyone.arrive_and_wait();
    return 1;
  }
  std::latch everyone{4};
};

struct Summer {
  Summer(std::span<const int> numbers, rt::Ref<int> extra) : numbers(numbers), extra(std::move(extra)) {}
  int sum() const { return std::accumulate(numbers.begin(), numbers.end(), rt::get(extra)); }
  std::span<const int> numbers;
  rt::Ref<int> extra;
};

struct Tidy {
  std::string file;
  ~Tidy() { std::ofstream(file) << "done"; }
};

struct Dispenser {
  rt::Later<int> take() { return taker.emplace(); }
  void give_and_crash() {
    taker->reply(++given);
    std::raise(SIGKILL);
  }
  int save() const { return given; }
  void restore(int state) { given = state; }
  std::optional<rt::Later<int>> taker;
  int given = 0;
};

struct Forgetful {
  rt::Later<int> never() { return {}; }
};

int bump(const rt::Actor<Counter>& counter) { return rt::get(counter.call<&Counter::add>(1)); }
int bump_shared() { return bump(rt::with({.name = "shared"}).get_or_spawn<Counter>(0)); }
int note(const rt::Actor<Gate>& gate, int value) { return rt::get(gate.call<&Gate::note>(value)); }

}  // namespace

TEST_CASE("an actor keeps its state, and one caller's calls run in order") {
  const auto gate = rt::spawn<Gate>();
  std::vector<int> expected(20'000);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int value : expected) gate.call<&Gate::note>(value);
  CHECK(rt::get(gate.call<&Gate::arrivals>()) == expected);
}

TEST_CASE("static and ref-qualified methods can be called") {
  const auto counter = rt::spawn<Counter>(4);
  CHECK(rt::get(std::array{counter.call<&Counter::peek>(), counter.call<&Counter::twice>(3)}) ==
        std::vector{4, 6});
}

TEST_CASE("an unresolved argument holds back its caller alone") {
  const auto source = rt::spawn<Gate>();
  const auto log = rt::spawn<Gate>();
  log.call<&Gate::note>(source.call<&Gate::pass>(1));
  log.call<&Gate::note>(2);
  rt::get(rt::remote<note>(log, 3));
  source.call<&Gate::open>();
  CHECK(rt::get(log.call<&Gate::arrivals>()) == std::vector{3, 1, 2});
}

TEST_CASE("a method that throws, or whose argument failed, leaves the actor working") {
  const auto counter = rt::spawn<Counter>(1);
  const auto failed = counter.call<&Counter::fail>();
  const auto dependent = counter.call<&Counter::add>(failed);
  CHECK(rt::get(counter.call<&Counter::add>(1)) == 2);
  CHECK_HAS(failure_of<rt::TaskError>(dependent), "`Counter::fail` threw std::runtime_error");
}

TEST_CASE("an unnamed actor ends with its last handle, after its destructor") {
  const std::string file = "tidy-" + std::to_string(::getpid());
  rt::get(rt::spawn<Tidy>(file).ready());
  CHECK(eventually([&] { return ::unlink(file.c_str()) == 0; }));

  auto counter = rt::spawn<Counter>(0);
  const int pid = rt::get(counter.call<&Counter::pid>());
  auto stored = rt::put(std::vector{counter});
  counter = {};
  CHECK(rt::get(rt::remote<bump>(rt::get(stored)[0])) == 1);
  stored = {};
  CHECK(is_gone(pid));
}

TEST_CASE("a named actor outlives its handles, is found by name, and frees the name when killed") {
  rt::with({.name = "till"}).spawn<Counter>(5).call<&Counter::add>(1);
  CHECK(bump(rt::find<Counter>("till")) == 7);
  CHECK_HAS(message_of<rt::NameTaken>([] { rt::with({.name = "till"}).spawn<Counter>(0); }), "\"till\"");
  CHECK_HAS(message_of<rt::TypeMismatch>([] { rt::find<Gate>("till"); }), "is a `Counter`, not a `Gate`");
  CHECK_THROWS_AS(rt::with({.name = "till"}).get_or_spawn<Gate>(), rt::TypeMismatch);
  rt::kill(rt::find<Counter>("till"));
  CHECK_FALSE(rt::try_find<Counter>("till"));
  CHECK_THROWS_AS(rt::find<Counter>("till"), rt::NotFound);
  CHECK(bump(rt::with({.name = "till"}).spawn<Counter>(0)) == 1);
}

TEST_CASE("rivals in get_or_spawn all get one actor") {
  std::vector<rt::Ref<int>> refs(20);
  std::ranges::generate(refs, [] { return rt::with({.cpus = 0.25}).remote<bump_shared>(); });
  CHECK(std::ranges::max(rt::get(refs)) == 20);
}

TEST_CASE("an actor runs as many calls at once as its concurrency") {
  const auto meeting = rt::with({.concurrency = 4}).spawn<Meeting>();
  std::vector<rt::Ref<int>> refs(4);
  std::ranges::generate(refs, [&] { return meeting.call<&Meeting::meet>(); });
  CHECK(rt::get(refs, 60s).size() == 4);

  const auto narrow = rt::with({.concurrency = 3}).spawn<Meeting>();
  rt::get(narrow.ready());
  std::ranges::generate(refs, [&] { return narrow.call<&Meeting::meet>(); });
  CHECK(rt::wait(refs, 1, 100ms).ready.empty());
  rt::kill(narrow);
}

TEST_CASE("a constructor reads stored data in place for the actor's life, and can keep a ref") {
  const auto summer = rt::spawn<Summer>(rt::put(std::vector(1'000'000, 1)), rt::put(5));
  const auto small = rt::spawn<Summer>(std::vector{1, 2}, rt::put(0));
  rt::get(summer.ready());
  rt::get(rt::put(std::vector(1'000'000, 9)));
  CHECK(rt::get(summer.call<&Summer::sum>()) == 1'000'005);
  CHECK(rt::get(small.call<&Summer::sum>()) == 3);
}

TEST_CASE("a killed or crashed actor fails its calls with the cause") {
  const auto gate = rt::spawn<Gate>();
  const auto waiting = gate.call<&Gate::pass>(1);
  rt::kill(gate);
  CHECK_HAS(failure_of<rt::ActorDied>(waiting), "rt::kill");
  CHECK_HAS(failure_of<rt::ActorDied>(gate.call<&Gate::note>(1)), "rt::kill");
  CHECK_HAS(failure_of<rt::ActorDied>(rt::spawn<Counter>(0).call<&Counter::crash>()), "SIGKILL");
}

TEST_CASE("on a restart the running call fails unless it has retries, and the rest keep their order") {
  const auto counter = rt::with({.restarts = 1}).spawn<Counter>(10);
  const auto before = counter.call<&Counter::add>(5);
  const auto fatal = counter.call<&Counter::crash>();
  const std::vector after{counter.call<&Counter::add>(1), counter.call<&Counter::add>(2)};
  CHECK(rt::get(before) == 15);
  failure_of<rt::ActorDied>(fatal);
  CHECK(rt::get(after) == std::vector{11, 13});
  CHECK(rt::get(rt::with({.restarts = 1}).spawn<Counter>(0).with({.retries = 1}).call<&Counter::crash>()) ==
        -1);
}

TEST_CASE("an actor that offers save and restore comes back with its state") {
  const auto ledger = rt::with({.retries = 1, .restarts = 1}).spawn<Ledger>(size_t{1});
  CHECK(rt::get(ledger.call<&Ledger::add>(5)) == 5);
  const int pid = rt::get(ledger.call<&Ledger::pid>());
  ::kill(pid, SIGKILL);
  REQUIRE(is_gone(pid));
  CHECK(rt::get(ledger.call<&Ledger::add>(1)) == 6);
}

TEST_CASE("a later reply is not seen before the state behind it is saved") {
  const auto dispenser = rt::with({.restarts = 1}).spawn<Dispenser>();
  const auto taken = dispenser.call<&Dispenser::take>();
  dispenser.call<&Dispenser::give_and_crash>();
  failure_of<rt::ActorDied>(taken);
  CHECK_THROWS_AS(rt::with({.restarts = 1, .concurrency = 2}).spawn<Dispenser>(), rt::InvalidArgument);
}

TEST_CASE("a call can time out or be cancelled without harm to the actor") {
  const auto gate = rt::spawn<Gate>();
  failure_of<rt::Timeout>(gate.with({.timeout = 20ms}).call<&Gate::pass>(1));
  const auto cancelled = gate.call<&Gate::pass>(2);
  rt::cancel(cancelled);
  failure_of<rt::Cancelled>(cancelled);
  gate.call<&Gate::open>();
  CHECK(rt::get(gate.call<&Gate::pass>(3)) == 3);
}

TEST_CASE("a reply that is never given is an error, not a hang") {
  CHECK_HAS(failure_of<rt::TaskError>(rt::spawn<Forgetful>().call<&Forgetful::never>()), "no reply");
}

TEST_CASE("a group's members know their ranks and are named by them") {
  const auto team = rt::with({.name = "team", .cpus = 0.5}).spawn_group<Counter>(4, 0);
  CHECK(rt::get(team.call<&Counter::rank>()) == std::vector{4, 104, 204, 304});
  CHECK(rt::find<Counter>("team/2") == team[2]);
  rt::kill(team);
  CHECK(all_is_free());
}

TEST_CASE("a group takes nothing until all of it fits") {
  auto holder = rt::with({.cpus = 1}).spawn<Counter>(0);
  rt::get(holder.ready());
  const auto team = rt::with({.cpus = 0.5}).spawn_group<Counter>(3, 0);
  CHECK(rt::get(rt::remote<same<int>>(1)) == 1);
  CHECK(rt::wait(std::vector{team.ready()}, 1, 0).ready.empty());
  holder = {};
  CHECK(rt::get(team.call<&Counter::add>(1)) == std::vector{1, 1, 1});
}

TEST_CASE("when one constructor of a group throws, none of it starts") {
  const auto team = rt::with({.cpus = 0.5}).spawn_group<Counter>(3, -2);
  for (const auto& ref : team.call<&Counter::add>(1)) CHECK_HAS(failure_of<rt::ActorDied>(ref), "bad start");
  CHECK(all_is_free());
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.cpus = 1}).spawn_group<Counter>(3, 0).ready()),
            "3 bundles of 1 CPU");
  CHECK_THROWS_AS(rt::spawn_group<Counter>(0, 0), rt::InvalidArgument);
}
