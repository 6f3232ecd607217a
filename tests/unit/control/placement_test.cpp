#include <set>

#include "head.hpp"

namespace rt::control {
namespace {

using enum Strategy;

/// Nodes are named with a letter each, from `a`, which is the one that asks.
struct Cluster : Head {
  explicit Cluster(const std::vector<Bundle>& sizes) {
    for (const Bundle& size : sizes) nodes.push_back(add_node(std::string(1, 'a' + nodes.size()), size));
  }

  void set_free(size_t node, const Bundle& free) { ask<talk::Pulse>(nodes[node], talk::Heartbeat{free}); }

  /// The names of the places, such as "aab"; or "misfit 2"; or nothing.
  std::string plan(const talk::Plan& question) {
    const auto planned = ask<talk::Planned>(nodes[0], question);
    std::string names = planned.misfit ? "misfit " + std::to_string(planned.misfit->bundle) : "";
    for (const talk::Place& place : planned.places) names += place.name;
    return names;
  }

  std::string room(const talk::FindRoom& question) {
    std::string names;
    for (const talk::Candidate& node : ask<talk::Room>(nodes[0], question).candidates) names += node.name;
    return names;
  }

  std::vector<Owner> nodes;
};

std::vector<Bundle> times(size_t count, const Bundle& bundle) { return {count, bundle}; }

std::string sorted(std::string names) {
  std::ranges::sort(names);
  return names;
}

TEST_CASE("room is offered on the least loaded nodes first, then on busy ones, and never on the asker") {
  Cluster cluster({cpus(4), cpus(4), cpus(4), cpus(4), cpus(1)});
  cluster.set_free(1, cpus(1));
  cluster.set_free(2, cpus(2));
  CHECK(cluster.room({cpus(2)}) == "dcb");
}

TEST_CASE("a bundle that no node could hold is told of the nearest") {
  Cluster cluster({cpus(8), cpus(2, 2), cpus(4, 1)});
  const talk::Misfit misfit =
      cluster.ask<talk::Room>(cluster.nodes[0], talk::FindRoom{cpus(1, 4)}).misfit.value();
  CHECK(misfit.matching_nodes == 3);
  CHECK(misfit.largest_name == "b");
  CHECK_FALSE(cluster.ask<talk::Room>(cluster.nodes[0], talk::FindRoom{cpus(8)}).misfit);
  cluster.add_node("d", cpus(1, 4));
  CHECK(cluster.room({cpus(1, 4)}) == "d");
}

TEST_CASE("labels and names narrow a search") {
  Cluster cluster({cpus(4), cpus(4)});
  const Labels west{{"zone", "west"}};
  CHECK(cluster.ask<talk::Room>(cluster.nodes[0], talk::FindRoom{{}, west}).misfit.value().matching_nodes ==
        0);
  const Owner c = cluster.add_node("c", cpus(4), west);
  CHECK(cluster.room({cpus(1), west}) == "c");
  CHECK(cluster.room({cpus(1), {{"rt/node", "b"}}}) == "b");
  CHECK(cluster.plan({times(2, cpus(1)), spread, west}) == "cc");
  CHECK(cluster.plan({{cpus(1)}, pack, {{"rt/node", "b"}, west[0]}}) == "misfit 0");
  cluster.leave(c);
  CHECK(cluster.plan({{cpus(1)}, pack, west}) == "misfit 0");
}

TEST_CASE("work with no GPU stays off scarce GPU nodes until it has waited, or fits nowhere else") {
  Cluster cluster({cpus(2), cpus(2), cpus(8, 1)});
  CHECK(cluster.room({cpus(1)}) == "b");
  CHECK(cluster.room({cpus(1), {}, true}) == "bc");
  CHECK(cluster.room({cpus(4)}) == "c");
  CHECK(sorted(cluster.plan({times(4, cpus(1)), spread})) == "aabb");
  CHECK(cluster.plan({{cpus(1)}}) == "");
  CHECK(cluster.plan({.bundles = {cpus(1)}, .has_waited = true}) == "c");
  CHECK(cluster.plan({{cpus(1), cpus(1, 1)}}) == "cc");
  CHECK(sorted(Cluster({cpus(2), cpus(2, 1), cpus(2, 1)}).room({cpus(1)})) == "bc");
}

TEST_CASE("pack takes the fewest nodes, and the asker if that costs none") {
  const std::vector sizes{cpus(2), cpus(3), cpus(6), cpus(3)};
  CHECK(Cluster(sizes).plan({times(2, cpus(1)), pack}) == "aa");
  CHECK(Cluster(sizes).plan({times(5, cpus(1)), pack}) == "ccccc");
  CHECK(Cluster(sizes).plan({times(8, cpus(1)), pack}) == "ccccccaa");
  CHECK(Cluster(sizes).plan({times(15, cpus(1)), pack}) == "misfit 14");
}

TEST_CASE("spread takes the most nodes, the least loaded first") {
  Cluster cluster(times(3, cpus(4)));
  cluster.set_free(0, cpus(2));
  cluster.set_free(1, cpus(3));
  CHECK(cluster.plan({times(4, cpus(1)), spread}) == "cbac");
}

TEST_CASE("the strict strategies fail where the others settle for less, and name the bundle") {
  const std::vector sizes{cpus(2), cpus(3)};
  CHECK(Cluster(sizes).plan({times(3, cpus(1)), strict_pack}) == "bbb");
  CHECK(Cluster(sizes).plan({times(5, cpus(1)), strict_pack}) == "misfit 3");
  CHECK(Cluster(sizes).plan({{cpus(1), cpus(3)}, strict_spread}) == "ab");
  CHECK(Cluster(sizes).plan({times(3, cpus(1)), strict_spread}) == "misfit 2");
  CHECK(Cluster(sizes).plan({{cpus(1), cpus(4), cpus(5)}, spread}) == "misfit 1");
}

TEST_CASE("mixed sizes that defeat a greedy layout still find their plan") {
  for (const Strategy strategy : {pack, spread}) {
    Cluster cluster(times(2, cpus(7)));
    CHECK(sorted(cluster.plan({{cpus(3), cpus(3), cpus(2), cpus(2), cpus(2), cpus(2)}, strategy})) ==
          "aaabbb");
  }
  Cluster cluster({cpus(8, 1), cpus(2, 1)});
  cluster.set_free(1, cpus(1, 1));
  CHECK(cluster.plan({{cpus(1, 1), cpus(8)}, strict_spread}) == "ba");
}

TEST_CASE("a fraction of a GPU cannot span two devices") {
  for (const Strategy strategy : {pack, strict_pack}) {
    CHECK(Cluster({cpus(1, 2)}).plan({times(3, cpus(0, 0.6)), strategy}) == "misfit 2");
    CHECK(Cluster({cpus(1, 2)}).plan({{cpus(0, 0.5), cpus(0, 1), cpus(0, 0.5)}, strategy}) == "aaa");
  }
}

TEST_CASE("a plan counts against its nodes until their next heartbeats, and one that has waited may queue") {
  Cluster cluster(times(2, cpus(1)));
  CHECK(cluster.plan({{cpus(1)}}) == "a");
  CHECK(cluster.plan({{cpus(1)}}) == "b");
  CHECK(cluster.plan({{cpus(1)}}) == "");
  CHECK(cluster.plan({.bundles = {cpus(1)}, .has_waited = true}) == "a");
  cluster.set_free(1, cpus(1));
  CHECK(cluster.plan({{cpus(1)}}) == "b");
}

TEST_CASE("a lost bundle is placed again, with regard to those that stay") {
  const auto again = [](Strategy strategy, double free, const std::vector<Bundle>& sizes) {
    Cluster cluster(sizes);
    cluster.set_free(1, cpus(free));
    return cluster.plan({times(2, cpus(1)), strategy, {}, {cluster.nodes[1], Owner{}}});
  };
  CHECK(again(pack, 1, times(2, cpus(2))) == "bb");
  CHECK(again(spread, 1, times(2, cpus(2))) == "ba");
  CHECK(again(strict_pack, 0, times(2, cpus(2))) == "");
  CHECK(again(strict_spread, 1, {cpus(0), cpus(2)}) == "misfit 1");
  CHECK(again(pack, 0, {cpus(0), cpus(1)}) == "misfit 1");
}

TEST_CASE("a malformed plan gets no places") {
  Cluster cluster({cpus(1)});
  CHECK(cluster.plan({{cpus(1)}, pack, {}, {Owner{}, Owner{}}}) == "");
  CHECK(cluster.plan({{Bundle{.cpus = -1}}}) == "");
  CHECK(cluster.plan({}) == "");
}

TEST_CASE("in a large cluster searches are bounded, rotate, and still reach every node") {
  constexpr size_t count = 2000;
  Head head({.searched_nodes = 32});
  std::vector<Owner> nodes;
  for (size_t i = 0; i < count; ++i) nodes.push_back(head.add_node("n" + std::to_string(i), cpus(1 + i % 2)));
  std::set<Owner> seen;
  for (size_t i = 0; i <= count / talk::max_candidates; ++i) {
    for (const auto& node : head.ask<talk::Room>(nodes[0], talk::FindRoom{cpus(1)}).candidates)
      seen.insert(node.owner);
  }
  CHECK(seen.size() == count - 1);
  CHECK(head.ask<talk::Planned>(nodes[0], talk::Plan{times(count, cpus(1)), strict_spread}).places.size() ==
        count);

  // One node has room, and a search that was not bounded would find it every time.
  for (const Owner node : nodes) head.ask<talk::Pulse>(node, talk::Heartbeat{cpus(node == nodes[7] ? 2 : 0)});
  size_t found = 0;
  for (int i = 0; i < 64; ++i) {
    found += head.ask<talk::Room>(nodes[0], talk::FindRoom{cpus(1)}).candidates.at(0).owner == nodes[7];
  }
  CHECK((found >= 1 && found <= 3));
}

}  // namespace
}  // namespace rt::control
