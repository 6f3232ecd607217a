// Jobs that across_test.cpp watches from outside. The first argument names one.
#include <unistd.h>

#include <numeric>
#include <rt/rt.hpp>

namespace {

struct Tally {
  int add(int amount) { return total += amount; }
  int squared() const {
    return rt::get(rt::remote<[](int x) { return x * x; }>(total));
  }
  std::string node() const { return rt::context().node; }
  int save() const { return total; }
  void restore(int state) { total = state; }
  int total = 0;
};

std::vector<int> ones(size_t count) { return std::vector(count, 1); }
long sum(std::span<const int> numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0L); }

void broadcast() {
  const auto data = rt::put(ones(8 << 20));
  std::vector<rt::Ref<long>> sums;
  for (const rt::Node& node : rt::nodes()) sums.push_back(rt::with({.node = node.name}).remote<sum>(data));
  for (const long each : rt::get(sums)) std::printf("%ld\n", each);
}

/// Keeps calling an actor, and a value that nothing could make again, while their node is drained.
void outlast_drain() {
  const rt::Launcher west = rt::with({.restarts = 1, .labels = {{"zone", "west"}}});
  const auto tally = west.spawn<Tally>();
  const std::string first = rt::get(tally.call<&Tally::node>());
  const auto value = rt::with({.retries = 0, .node = first}).remote<ones>(1 << 20);
  rt::wait(std::vector{value});
  std::printf("drain %s\n", first.c_str());
  int calls = 0;
  while (std::ranges::count(rt::nodes(), first, &rt::Node::name) > 0 || ::access("drained", F_OK) != 0) {
    for (int i = 0; i < 10; ++i, ++calls) tally.call<&Tally::add>(1);
    rt::get(tally.call<&Tally::add>(0));
  }
  const bool is_whole =
      rt::get(tally.call<&Tally::add>(0)) == calls && rt::get(tally.call<&Tally::node>()) != first;
  std::printf("%s %ld\n", is_whole ? "whole" : "broken", sum(rt::view(value)));
}

const std::map<std::string, std::function<void()>> jobs = {
    {"broadcast", broadcast},
    {"outlast-drain", outlast_drain},
    {"detach",
     [] {
       const rt::Reservation room =
           rt::reserve({{.cpus = 0.5}}, rt::Strategy::pack, {.name = "room", .node = "b", .detached = true});
       const auto tally = rt::with({.name = "tally", .node = "a", .detached = true}).spawn<Tally>();
       rt::get({room.ready(), tally.ready()});
       tally.call<&Tally::add>(0);
       rt::get(tally.call<&Tally::add>(3));
     }},
    {"visit",
     [] {
       const auto placed =
           rt::with({.cpus = 0.5, .placement = rt::find_reservation("room")[0]}).spawn<Tally>();
       std::printf("%d %s\n", rt::get(rt::find<Tally>("tally").call<&Tally::squared>()),
                   rt::get(placed.call<&Tally::node>()).c_str());
     }},
    {"dismiss",
     [] {
       rt::kill(rt::find<Tally>("tally"));
       rt::release(rt::find_reservation("room"));
     }},
};

}  // namespace

int main(int, char** argv) {
  jobs.at(argv[1])();
  return 0;
}
