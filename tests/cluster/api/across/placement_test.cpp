#include "across/nodes.hpp"

namespace {

std::string node_after(const rt::Actor<Gate>& gate) {
  gate.call<&Gate::note>(0);
  while (!rt::get(gate.call<&Gate::is_open>())) ::usleep(2000);
  return own_node();
}
std::vector<char> megabytes(size_t count) { return std::vector<char>(count << 20); }
std::string node_with(std::span<const char>) { return own_node(); }
int nested_sum(int depth) {
  if (depth == 0) return 1;
  const std::vector<int> parts =
      rt::get({rt::remote<nested_sum>(depth - 1), rt::remote<nested_sum>(depth - 1)});
  return parts[0] + parts[1];
}

std::vector<std::string> nodes_of(const rt::Reservation& reserved, size_t bundles) {
  std::vector<rt::Ref<std::string>> refs(bundles);
  for (size_t i = 0; i < bundles; ++i)
    refs[i] = rt::with({.cpus = 0.25, .placement = reserved[i]}).remote<own_node>();
  return rt::get(refs, 60s);
}
std::string first_node_of(const rt::Reservation& reserved) { return nodes_of(reserved, 1)[0]; }

}  // namespace

TEST_CASE("the cluster's nodes are listed with their labels") {
  const std::vector<rt::Node> nodes = rt::nodes();
  REQUIRE(nodes.size() == 4);
  CHECK(nodes[0].name == "head");
  CHECK(std::ranges::count_if(nodes, [](const rt::Node& node) { return node.labels.contains("zone"); }) == 2);
}

TEST_CASE("tasks go to nodes that have room, and to a scarce GPU node last") {
  REQUIRE(all_is_free());
  const auto gate = rt::spawn<Gate>();
  const auto hold = [&] {
    return rt::with({.cpus = 0.1, .resources = {{"slot", 1}}}).remote<node_after>(gate);
  };
  std::vector refs{hold(), hold(), hold()};
  await_arrivals(gate, 3);
  const auto last = hold();
  await_arrivals(gate, 4);
  gate.call<&Gate::open>();
  const std::vector<std::string> nodes = rt::get(refs);
  CHECK(std::set(nodes.begin(), nodes.end()) == std::set<std::string>{"a", "b", "head"});
  CHECK(rt::get(last) == "g");
}

TEST_CASE("labels, affinity and resources choose the node") {
  CHECK(rt::get(on("b").remote<own_node>()) == "b");
  CHECK(rt::get(rt::with({.gpus = 1}).remote<own_node>()) == "g");
  CHECK(std::set<std::string>{"a", "b"}.contains(rt::get(in_the_west().remote<own_node>())));
  CHECK_HAS(failure_of<rt::Unschedulable>(on("atlantis").remote<own_node>()), "the name atlantis");
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.gpus = 2}).remote<own_node>()), "(g) has 1 GPU");
}

TEST_CASE("spread tasks take turns among the nodes, though the first has room") {
  REQUIRE(all_is_free());
  std::vector<std::string> nodes(9);
  std::ranges::generate(nodes,
                        [] { return rt::get(rt::with({.cpus = 0.1, .spread = true}).remote<own_node>()); });
  CHECK(distinct(nodes) >= 3);
}

TEST_CASE("a task goes to its large argument") {
  REQUIRE(all_is_free());
  CHECK(rt::get(rt::remote<node_with>(on("b").remote<megabytes>(8))) == "b");
}

TEST_CASE("many short tasks and a tree of nested ones finish across nodes") {
  std::vector<rt::Ref<int>> refs(20'000);
  for (size_t i = 0; i < refs.size(); ++i) refs[i] = in_the_west().remote<same<int>>(i);
  CHECK(rt::get(refs).back() == 19'999);
  CHECK(rt::get(rt::remote<nested_sum>(8), 120s) == 256);
}

TEST_CASE("each strategy lays a reservation out as it says") {
  const auto layout = [](size_t bundles, double cpus, rt::Strategy strategy) {
    REQUIRE(all_is_free());
    return distinct(
        nodes_of(rt::reserve(std::vector(bundles, rt::Resources{.cpus = cpus}), strategy), bundles));
  };
  CHECK(layout(4, 0.5, rt::Strategy::pack) == 2);
  CHECK(layout(3, 0.25, rt::Strategy::strict_pack) == 1);
  CHECK(layout(6, 0.25, rt::Strategy::spread) >= 3);
  CHECK(layout(4, 0.25, rt::Strategy::strict_spread) == 4);
}

TEST_CASE("a reservation that cannot fit names the bundle") {
  const auto misfit = [](const std::vector<rt::Resources>& bundles, rt::Strategy strategy) {
    return failure_of<rt::Unschedulable>(rt::reserve(bundles, strategy).ready());
  };
  CHECK_HAS(misfit({{.cpus = 1}, {.gpus = 3}}, rt::Strategy::pack), "bundle 1 (3 GPUs)");
  CHECK_HAS(misfit(std::vector(5, rt::Resources{.cpus = 0.1}), rt::Strategy::strict_spread),
            "a node of its own among 4 nodes");
  CHECK(all_is_free());
}

TEST_CASE("rival reservations for the whole cluster take turns and never deadlock") {
  std::vector<rt::Reservation> rivals(5);
  std::ranges::generate(rivals, [] { return rt::reserve(std::vector(4, rt::Resources{.cpus = 1})); });
  while (!rivals.empty()) {
    std::vector<rt::Ref<void>> ready;
    std::ranges::transform(rivals, std::back_inserter(ready), &rt::Reservation::ready);
    const std::vector<rt::Ref<void>> winner = rt::wait(ready, 1, 60s).ready;
    REQUIRE(winner.size() == 1);
    std::erase_if(rivals, [&](const rt::Reservation& each) { return each.ready() == winner[0]; });
  }
}

TEST_CASE("a reservation is placed again after a node is lost, also for another node that uses it") {
  const rt::Reservation reserved =
      rt::reserve({{.cpus = 0.5}}, rt::Strategy::pack, {.labels = {{"zone", "west"}}});
  const std::string before = rt::get(on("g").remote<first_node_of>(reserved));
  crash(before);
  CHECK(std::set<std::string>{"a", "b"}.contains(first_node_of(reserved)));
  CHECK(rt::get(on("g").remote<first_node_of>(reserved)) == first_node_of(reserved));
}
