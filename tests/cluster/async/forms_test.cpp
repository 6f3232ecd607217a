// The forms that docs/async.md shows. This file is built with and without optimisation.

#include "waiting.hpp"

namespace {

std::string own_name() { return rt::context().function; }

rt::Async<size_t> length_later(const std::string& text) {
  co_await rt::sleep_for(1ms);
  co_return text.size();
}

rt::Async<void> use_each_form() {
  const std::string text(100, 'x');
  const int sum = co_await rt::remote<same<int>>(1) + co_await rt::put(2);
  CHECK(sum == 3);
  const size_t length = co_await length_later(text + "y");
  CHECK(length == 101);

  const auto [number, copy] = co_await rt::when_all(rt::put(1), rt::remote<same<std::string>>(text));
  CHECK(number == 1);
  CHECK(copy == text);

  const rt::Group<Ledger> team = rt::spawn_group<Ledger>(2);
  int total = 0;
  for (const int each : co_await rt::when_all(team.call<&Ledger::add>(2))) total += each;
  CHECK(total == 4);

  const size_t first = co_await rt::when_any(rt::sleep_for(1h), team.ready());
  CHECK(first == 1);
  const int added = co_await rt::with_timeout(team[0].call<&Ledger::add>(1), 60s);
  CHECK(added == 3);

  const rt::Ref<std::string> named = rt::with({.name = text, .cpus = 0.5}).remote<own_name>();
  const std::string name = co_await named;
  CHECK(name == text);
}

rt::Async<std::string> name_inside_co_await() {
  co_return co_await rt::with({.name = "short"}).remote<own_name>();
}

}  // namespace

#ifdef __OPTIMIZE__
#define LEVEL "optimised"
#else
#define LEVEL "unoptimised"
#endif

TEST_CASE("the documented forms of co_await work " LEVEL) { rt::get(use_each_form(), 60s); }

TEST_CASE("options inside a co_await work, or else are caught before they do harm, " LEVEL) {
  try {
    CHECK(rt::get(rt::with({.retries = 0}).remote<name_inside_co_await>()) == "short");
  } catch (const rt::WorkerCrashed& crash) {
    CHECK_HAS(crash.what(), "SIGABRT");
    CHECK(std::string(crash.what()).find("free") == std::string::npos);
  }
}
