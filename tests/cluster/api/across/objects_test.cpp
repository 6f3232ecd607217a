#include <numeric>

#include "across/nodes.hpp"

namespace {

using Numbers = std::vector<int>;

Numbers fill(int value) { return Numbers(1 << 20, value); }
Numbers next(std::span<const int> numbers) { return fill(numbers.back() + 1); }
long total(std::span<const int> numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0L); }
std::vector<rt::Ref<Numbers>> put_here(int value) { return {rt::put(fill(value))}; }
long total_inside(const std::vector<rt::Ref<Numbers>>& refs) { return total(rt::view(refs.at(0))); }
int die_with_node() {
  if (rt::context().attempt == 0) ::kill(::getppid(), SIGKILL), ::pause();
  return rt::context().attempt;
}
void slices(rt::Yield<Numbers> yield, int count) {
  for (int i = 0; i < count; ++i) yield(fill(i));
}

template <class T>
rt::Ref<T> finished(rt::Ref<T> ref) {
  rt::wait(std::vector{ref});
  return ref;
}

}  // namespace

TEST_CASE("large values and refs inside values move between any nodes") {
  CHECK(rt::get(on("b").remote<total>(on("a").remote<next>(rt::put(fill(1))))) == 2 << 20);
  CHECK(rt::get(on("b").remote<total_inside>(on("a").remote<put_here>(3))) == 3 << 20);
  CHECK((rt::get(on("g").remote<same<Numbers>>(fill(4))) == fill(4)));
}

TEST_CASE("values that other nodes made are freed there, so many stores' worth can pass through") {
  for (int i = 0; i < 60; ++i) REQUIRE(rt::view(on("a").remote<fill>(i))[7] == i);
}

TEST_CASE("a stream crosses nodes") {
  rt::Stream<Numbers> stream = on("a").stream<slices>(40);
  int count = 0;
  while (const auto slice = stream.next(60s)) REQUIRE(rt::view(*slice)[0] == count++);
  CHECK(count == 40);
}

TEST_CASE("a task whose node dies runs again, or names the node") {
  CHECK(rt::get(in_the_west().remote<die_with_node>(), 60s) == 1);
  CHECK_HAS(failure_of<rt::WorkerCrashed>(rt::with({.retries = 0, .node = "a"}).remote<die_with_node>()),
            "node a died");
}

TEST_CASE("a lost object is rebuilt from its lineage, through values that were dropped") {
  rt::Ref<Numbers> last = on("a").remote<fill>(0);
  for (int i = 0; i < 5; ++i) last = on("a").remote<next>(last);
  finished(last);
  crash("a");
  CHECK(rt::get(on("b").remote<total>(last), 60s) == 5 << 20);
  CHECK(rt::view(last)[0] == 5);
}

TEST_CASE("what cannot be rebuilt fails as ObjectLost, with the cause") {
  const auto once = finished(rt::with({.retries = 0, .node = "b"}).remote<fill>(1));
  const auto theirs = rt::get(on("b").remote<put_here>(2)).at(0);
  const auto copied = on("b").remote<fill>(3);
  const rt::View<int> copy = rt::view(copied);
  crash("b");
  CHECK_HAS(failure_of<rt::ObjectLost>(once), "has died");
  CHECK_HAS(failure_of<rt::ObjectLost>(theirs), "which owned it");
  CHECK(rt::get(on("a").remote<total>(copied)) == 3 << 20);
}
