#include <malloc.h>

#include <numeric>

#include "waiting.hpp"

namespace {

rt::Async<int> depth_of(int levels) {
  if (levels == 0) co_return co_await rt::remote<same<int>>(0);
  co_return 1 + co_await depth_of(levels - 1);
}

rt::Async<std::thread::id> thread_after(rt::Async<void> signal) {
  co_await signal;
  co_return std::this_thread::get_id();
}

rt::Async<void> note_cancelled(rt::Async<void> awaited, std::vector<std::string>& log, std::string name) {
  try {
    co_await awaited;
  } catch (const rt::Cancelled&) {
    log.push_back(name);
    throw;
  }
}

rt::Async<int> clean_up_after(rt::Async<void> awaited) {
  try {
    co_await awaited;
  } catch (const rt::Cancelled&) {
  }
  co_return co_await rt::remote<same<int>>(5);
}

rt::Async<int> fibonacci(int n) {
  if (n < 2) co_return n;
  const auto [a, b] = co_await rt::when_all(rt::remote<fibonacci>(n - 1), rt::remote<fibonacci>(n - 2));
  co_return a + b;
}

std::vector<int> filled_with(int value) { return std::vector(2'000'000, value); }

size_t heap_bytes() { return ::mallinfo2().uordblks; }

}  // namespace

TEST_CASE("a coroutine gets a ref's value, or its error") {
  CHECK(rt::get(relay(rt::remote<same<int>>(3))) == 3);
  CHECK(rt::get(relay(rt::put(std::string("kept")))) == "kept");
  CHECK_HAS(failure_of<rt::TaskError>(relay(rt::remote<throw_up>())), "it went wrong");
  CHECK_HAS(failure_of<rt::InvalidArgument>(relay(rt::Ref<int>())), "is empty");
  CHECK_HAS(failure_of<rt::InvalidArgument>(relay(rt::Async<int>())), "is empty");
}

TEST_CASE("large values that are awaited stay in memory no longer than it takes to read them") {
  std::vector<rt::Ref<std::vector<int>>> refs(12);
  for (int i = 0; i < 12; ++i) refs[i] = rt::remote<filled_with>(i);
  const std::vector<std::vector<int>> values = rt::get(rt::when_all(refs));
  for (int i = 0; i < 12; ++i) CHECK(values[i] == filled_with(i));
}

TEST_CASE("a promise that another thread keeps resumes a coroutine on the thread that started it") {
  for (int round = 0; round < 500; ++round) {
    const rt::Promise<void> promise;
    const auto resumed_on = thread_after(promise.async());
    const std::jthread keeper([&] { promise.set_value(); });
    REQUIRE(rt::get(resumed_on, 60s) == std::this_thread::get_id());
  }
}

TEST_CASE("a promise wakes a thread while another reads the ring") {
  const auto gate = rt::spawn<Gate>();
  const std::jthread reader([&] { rt::get(gate.call<&Gate::pass>(1)); });
  await_arrivals(gate, 1);
  for (int round = 0; round < 100; ++round) {
    const rt::Promise<int> promise;
    const std::jthread keeper([&] { promise.set_value(round); });
    CHECK(rt::get(promise.async(), 60s) == round);
  }
  gate.call<&Gate::open>();
}

TEST_CASE("a promise keeps its first outcome, and fails if it is dropped with none") {
  const rt::Promise<int> promise;
  CHECK_HAS(message_of<rt::Timeout>([&] { rt::get(promise.async(), 0); }), "not ready");
  CHECK(promise.set_exception(std::make_exception_ptr(std::logic_error("first"))));
  CHECK_FALSE(promise.set_value(2));
  CHECK(failure_of<std::logic_error>(promise.async()) == "first");
  const rt::Async<int> dropped = rt::Promise<int>().async();
  CHECK_HAS(failure_of<rt::Error>(dropped), "destroyed with no value");
}

TEST_CASE("a value can be read again, unless it cannot be copied") {
  const auto text = relay(rt::put(std::string(100, 'x')));
  CHECK(rt::get(text).size() == 100);
  CHECK(rt::get(text).size() == 100);
  const rt::Promise<std::unique_ptr<int>> promise;
  promise.set_value(std::make_unique<int>(4));
  CHECK(*rt::get(rt::when_all(std::vector{promise.async()})).at(0) == 4);
  CHECK_HAS(failure_of<rt::InvalidArgument>(promise.async()), "has been taken");
}

TEST_CASE("when_all keeps the order, and fails at the first failure while the rest run on") {
  const auto gate = rt::spawn<Gate>();
  const rt::Ref<int> slow = gate.call<&Gate::pass>(1);
  CHECK_HAS(failure_of<rt::TaskError>(rt::when_all(std::vector{slow, rt::remote<throw_up>()})), "went wrong");
  CHECK_HAS(failure_of<rt::TaskError>(rt::when_all(relay(slow), rt::remote<throw_up>())), "went wrong");
  const auto all = rt::when_all(std::vector{slow, rt::put(2)});
  const auto mixed = rt::when_all(slow, gate.call<&Gate::open>(), relay(rt::put(2.5)));
  CHECK(rt::get(all) == std::vector{1, 2});
  CHECK(rt::get(mixed) == std::tuple(1, std::monostate(), 2.5));
  CHECK(rt::get(std::vector<rt::Async<int>>()).empty());
}

TEST_CASE("when_any names the first to end, and keeps nothing for the rest") {
  const auto gate = rt::spawn<Gate>();
  const rt::Ref<int> slow = gate.call<&Gate::pass>(1);
  const rt::Promise<void> never;
  CHECK(rt::get(rt::when_any(slow, never.async(), rt::remote<throw_up>())) == 2);
  const rt::Ref<int> quick = rt::put(0);
  const size_t before = heap_bytes();
  for (int round = 0; round < 20'000; ++round) {
    if (rt::get(rt::when_any(slow, never.async(), rt::with_timeout(quick, 1h))) != 2) FAIL("a loser won");
  }
  CHECK(heap_bytes() < before + 100'000);
  gate.call<&Gate::open>();
  CHECK(rt::get(rt::when_any(std::vector{slow})) == 0);
  CHECK_THROWS_AS(rt::when_any(std::vector<rt::Ref<int>>()), rt::InvalidArgument);
}

TEST_CASE("sleeps end in order and not early, and a timeout leaves its work running") {
  const auto start = std::chrono::steady_clock::now();
  CHECK(rt::get(rt::when_any(rt::sleep_for(1h), rt::sleep_for(20ms))) == 1);
  CHECK(std::chrono::steady_clock::now() - start >= 20ms);
  const auto gate = rt::spawn<Gate>();
  const rt::Ref<int> slow = gate.call<&Gate::pass>(1);
  CHECK_HAS(failure_of<rt::Timeout>(rt::with_timeout(slow, 10ms)), "not ready after 0.01 s");
  gate.call<&Gate::open>();
  CHECK(rt::get(rt::with_timeout(slow, 60s)) == 1);
}

TEST_CASE("cancelling reaches the task at the end of a chain, unless it is shielded") {
  const auto gate = rt::spawn<Gate>();
  const rt::Ref<int> task = rt::remote<occupy>(gate);
  const int pid = await_arrivals(gate, 1).front();
  const rt::Ref<int> spared = gate.call<&Gate::pass>(7);
  const auto chain = relay(rt::when_all(relay(task), rt::shielded(spared), rt::sleep_for(1h)));
  rt::cancel(chain);
  failure_of<rt::Cancelled>(chain);
  failure_of<rt::Cancelled>(task);
  CHECK(is_gone(pid));
  gate.call<&Gate::open>();
  CHECK(rt::get(spared) == 7);
}

TEST_CASE("a cancelled coroutine unwinds after what it awaits, and may await again") {
  std::vector<std::string> log;
  const rt::Promise<void> work;
  work.on_cancel([&] { log.emplace_back("asked"); });
  const auto outer =
      clean_up_after(note_cancelled(note_cancelled(work.async(), log, "inner"), log, "middle"));
  std::jthread([&] { rt::cancel(outer); }).join();
  CHECK_THROWS_AS(rt::get(outer, 10ms), rt::Timeout);
  CHECK(eventually([&] { return rt::get(rt::sleep_for(0)), !log.empty(); }));
  CHECK(log == std::vector<std::string>{"asked"});
  work.set_value();
  CHECK(rt::get(outer, 60s) == 5);
  CHECK(log == std::vector<std::string>{"asked", "inner", "middle"});
}

TEST_CASE("a cancellation that comes just after one result still reaches the rest") {
  const rt::Promise<void> first, second;
  const auto either = rt::when_any(first.async(), second.async());
  first.set_value();
  rt::cancel(either);
  failure_of<rt::Cancelled>(either);
  CHECK_FALSE(second.set_value());
}

TEST_CASE("deep chains start, finish and are cancelled without overflowing the stack") {
  CHECK(rt::get(depth_of(100'000)) == 100'000);
  const rt::Promise<int> never;
  rt::Async<int> chain = never.async();
  for (int link = 0; link < 20'000; ++link) chain = relay(chain);
  rt::cancel(chain);
  failure_of<rt::Cancelled>(chain);
  failure_of<rt::Cancelled>(never.async());
}

TEST_CASE("a coroutine fails if its thread ends first") {
  rt::Async<void> left;
  std::jthread([&] { left = rt::sleep_for(1h); }).join();
  CHECK_HAS(failure_of<rt::Cancelled>(left), "the thread that started");
}

TEST_CASE("tasks that await lend their CPUs") {
  CHECK(rt::get(rt::remote<fibonacci>(5), 120s) == 5);
  CHECK(all_is_free());
}
