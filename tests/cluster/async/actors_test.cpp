#include <numeric>

#include "waiting.hpp"

namespace {

using Log = std::vector<std::string>;

class Clerk {
 public:
  explicit Clerk(rt::Actor<Gate> gate) : gate_(std::move(gate)) {}

  rt::Async<std::string> serve(const std::string& name, bool is_reentrant) {
    if (is_reentrant) rt::allow_reentry();
    log_.push_back(name + " began");
    try {
      co_await gate_.call<&Gate::pass>(0);
    } catch (const rt::Cancelled&) {
      log_.push_back(name + " was cancelled");
      throw;
    }
    if (std::this_thread::get_id() != thread_) throw std::logic_error("it resumed on another thread");
    log_.push_back(name + " ended");
    co_return name + " in " + rt::context().function;
  }

  rt::Async<int> sum(std::span<const int> numbers, std::string_view word) {
    rt::allow_reentry();
    co_await gate_.call<&Gate::pass>(0);
    co_return std::accumulate(numbers.begin(), numbers.end(), 0) + std::ranges::count(word, 'w');
  }

  /// Its helper reads the arguments after it has answered.
  rt::Async<void> sum_later(std::span<const int> numbers, std::string_view word) {
    later_ = sum(numbers, word);
    co_return;
  }
  rt::Async<int> later() { return later_; }

  rt::Async<void> fail_later() {
    rt::allow_reentry();
    co_await rt::sleep_for(1ms);
    throw std::out_of_range("too late");
  }

  rt::Async<int> call_self(rt::Actor<Clerk> self, bool is_reentrant) {
    if (is_reentrant) rt::allow_reentry();
    co_return co_await self.call<&Clerk::pid>();
  }

  rt::Async<int> square_elsewhere(int number) {
    rt::allow_reentry();
    co_return co_await rt::remote<same<int>>(number * number);
  }

  void start_ticking() { tick(); }
  int ticks() const { return ticks_; }
  Log log() const { return log_; }
  int pid() const { return ::getpid(); }

 private:
  rt::Async<void> tick() {
    for (;; ++ticks_) co_await rt::sleep_for(1ms);
  }

  rt::Actor<Gate> gate_;
  Log log_;
  rt::Async<int> later_;
  int ticks_ = 0;
  std::thread::id thread_ = std::this_thread::get_id();
};

struct Account {
  rt::Async<int> add(rt::Actor<Gate> gate, int amount, bool is_reentrant) {
    if (is_reentrant) rt::allow_reentry();
    total += co_await gate.call<&Gate::pass>(amount);
    co_return total;
  }
  int pid() const { return ::getpid(); }
  int save() const { return total; }
  void restore(int saved) { total = saved; }
  int total = 0;
};

rt::Async<void> count_slowly(rt::Yield<int> yield) {
  for (int i = 0; i < 2; ++i) yield(co_await rt::remote<same<int>>(i));
}

struct Office {
  rt::Actor<Gate> gate = rt::spawn<Gate>();
  rt::Actor<Clerk> clerk = rt::spawn<Clerk>(gate);

  Log log() const { return rt::get(clerk.call<&Clerk::log>(), 60s); }
  /// Makes the store reuse all the memory that it can.
  static void churn() {
    std::vector<rt::Ref<std::vector<int>>> refs(10);
    for (auto& ref : refs) ref = rt::put(std::vector(1'000'000, -1));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Office, "a method that awaits keeps its actor") {
  const auto first = clerk.call<&Clerk::serve>("a", false);
  clerk.call<&Clerk::serve>("b", false);
  await_arrivals(gate, 1);
  gate.call<&Gate::open>();
  CHECK(log() == Log{"a began", "a ended", "b began", "b ended"});
  CHECK(rt::get(first) == "a in Clerk::serve");
}

TEST_CASE_FIXTURE(Office, "a method that allows reentry lets other calls in, and resumes as itself") {
  const std::string name(200, 'a');
  const auto first = clerk.call<&Clerk::serve>(name, true);
  const auto second = clerk.with({.name = "other"}).call<&Clerk::serve>("b", true);
  CHECK(log() == Log{name + " began", "b began"});
  gate.call<&Gate::open>();
  CHECK(rt::get(first) == name + " in Clerk::serve");
  CHECK(rt::get(second) == "b in other");
}

TEST_CASE_FIXTURE(Office, "a method's error names it, and has the trace of its own throw") {
  const std::string message = failure_of<rt::TaskError>(clerk.call<&Clerk::fail_later>());
  CHECK_HAS(message, "`Clerk::fail_later` threw std::out_of_range");
  CHECK_HAS(message, "actors_test.cpp");
}

TEST_CASE_FIXTURE(Office,
                  "arguments that are read in place last through a wait, and for as long as a helper") {
  const auto total = clerk.call<&Clerk::sum>(std::vector(1'000'000, 2), "");
  const auto letters = clerk.call<&Clerk::sum>(std::vector<int>(), "www");
  rt::get(clerk.call<&Clerk::sum_later>(rt::put(std::vector(1'000'000, 3)), "ww"));
  for (int i = 0; i < 10; ++i) log();
  churn();
  gate.call<&Gate::open>();
  CHECK(rt::get(total) == 2'000'000);
  CHECK(rt::get(letters) == 3);
  CHECK(rt::get(clerk.call<&Clerk::later>()) == 3'000'002);
}

TEST_CASE_FIXTURE(Office, "cancelling a suspended method, or its timeout, reaches it as Cancelled") {
  for (const bool is_reentrant : {false, true}) {
    const size_t before = rt::get(gate.call<&Gate::arrivals>()).size();
    const auto call = clerk.call<&Clerk::serve>("a", is_reentrant);
    await_arrivals(gate, before + 1);
    rt::cancel(call);
    CHECK(eventually([&] { return log().back() == "a was cancelled"; }));
    failure_of<rt::Timeout>(clerk.with({.timeout = 20ms}).call<&Clerk::serve>("b", is_reentrant));
    CHECK(eventually([&] { return log().back() == "b was cancelled"; }));
  }
}

TEST_CASE_FIXTURE(Office, "a method that is cancelled just as it begins does not keep its actor") {
  for (int round = 0; round < 500; ++round) {
    const auto call = clerk.call<&Clerk::serve>("a", false);
    if (round % 2 == 0) std::this_thread::yield();
    rt::cancel(call);
    if (round % 5 == 0) rt::get(clerk.call<&Clerk::pid>(), 60s);
  }
  CHECK(rt::get(clerk.call<&Clerk::pid>(), 60s) > 0);
}

TEST_CASE_FIXTURE(Office, "awaiting one's own actor is a deadlock, unless reentry is allowed") {
  CHECK(rt::get(clerk.call<&Clerk::call_self>(clerk, true), 60s) == rt::get(clerk.call<&Clerk::pid>()));
  CHECK_HAS(failure_of<rt::Deadlock>(clerk.call<&Clerk::call_self>(clerk, false)), "allow_reentry");
}

TEST_CASE("an actor that holds every CPU lends them while its calls wait, on each of its threads") {
  for (const int concurrency : {1, 3}) {
    const auto clerk = rt::with({.cpus = 2, .concurrency = concurrency}).spawn<Clerk>(rt::Actor<Gate>());
    std::vector<rt::Ref<int>> squares(1000);
    for (int i = 0; i < 1000; ++i) squares[i] = clerk.call<&Clerk::square_elsewhere>(i);
    const std::vector<int> values = rt::get(squares, 120s);
    CHECK(std::accumulate(values.begin(), values.end(), 0) == 332'833'500);
  }
}

TEST_CASE_FIXTURE(Office, "a coroutine runs between calls, and does not keep its actor from ending") {
  clerk.call<&Clerk::start_ticking>();
  CHECK(eventually([&] { return rt::get(clerk.call<&Clerk::ticks>()) > 3; }));
  const int pid = rt::get(clerk.call<&Clerk::pid>());
  clerk = {};
  CHECK(is_gone(pid));
}

TEST_CASE_FIXTURE(Office, "killing an actor fails its suspended calls") {
  const auto call = clerk.call<&Clerk::serve>("a", true);
  await_arrivals(gate, 1);
  rt::kill(clerk);
  failure_of<rt::ActorDied>(call);
}

TEST_CASE("what a method did after a wait is saved before its caller hears of it") {
  for (const bool is_reentrant : {false, true}) {
    const auto gate = rt::spawn<Gate>();
    const auto account = rt::with({.retries = 1, .restarts = 1}).spawn<Account>();
    const int pid = rt::get(account.call<&Account::pid>());
    const auto added = account.call<&Account::add>(gate, 5, is_reentrant);
    await_arrivals(gate, 1);
    gate.call<&Gate::open>();
    CHECK(rt::get(added) == 5);
    ::kill(pid, SIGKILL);
    CHECK(rt::get(account.call<&Account::add>(gate, 1, is_reentrant), 60s) == 6);
  }
}

TEST_CASE("a coroutine can stream") {
  rt::Stream<int> stream = rt::stream<count_slowly>();
  for (int i = 0; i < 2; ++i) CHECK(rt::get(stream.next(60s).value()) == i);
  CHECK_FALSE(stream.next(60s));
}
