#include <rt/async.hpp>

#include "nodes.hpp"

namespace {

std::vector<int> many_sevens() { return std::vector(1'000'000, 7); }

struct Listener {
  rt::Async<void> listen(rt::Ref<std::vector<int>> numbers, rt::Actor<Gate> gate) {
    rt::allow_reentry();
    const std::vector<int> fetched = co_await numbers;
    try {
      co_await gate.call<&Gate::pass>(fetched.back());
    } catch (const rt::Cancelled&) {
      gate.call<&Gate::note>(-1);
    }
  }
};

}  // namespace

TEST_CASE("a method awaits a large value from a second node, and is cancelled from a third") {
  const auto gate = rt::spawn<Gate>();
  const auto listener = on("a").spawn<Listener>();
  const auto call = listener.call<&Listener::listen>(on("b").remote<many_sevens>(), gate);
  await_arrivals(gate, 1);
  rt::cancel(call);
  CHECK(await_arrivals(gate, 2) == std::vector{7, -1});
}
