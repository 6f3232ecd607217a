#include <set>

#include "support.hpp"

namespace {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "unset";
}

struct Holder {
  std::string devices() const { return variable("CUDA_VISIBLE_DEVICES"); }
};

std::string borrow_a_gpu() {
  const rt::Reservation group = rt::reserve({{.cpus = 0.5, .gpus = 1}});
  return rt::get(
      rt::with({.cpus = 0.5, .gpus = 1, .placement = group[0]}).remote<variable>("CUDA_VISIBLE_DEVICES"));
}

/// How many of `count` tasks with these options run at once. A task of lower priority shows when no more will
/// start.
size_t running_at_once(const rt::Options& options, size_t count, size_t expected) {
  const auto gate = rt::spawn<Gate>();
  std::vector<rt::Ref<int>> refs(count);
  std::ranges::generate(refs, [&] { return rt::with(options).remote<occupy>(gate); });
  await_arrivals(gate, expected);
  rt::get(rt::with({.cpus = 0, .priority = -1}).remote<own_pid>());
  const size_t running = rt::get(gate.call<&Gate::arrivals>()).size();
  for (const auto& ref : refs) rt::cancel(ref);
  return running;
}

}  // namespace

TEST_CASE("CPUs, fractions and custom resources bound what runs at once") {
  CHECK(running_at_once({}, 5, 2) == 2);
  CHECK(running_at_once({.cpus = 0.5}, 7, 4) == 4);
  CHECK(running_at_once({.cpus = 0.1, .resources = {{"disk", 0.6}}}, 6, 3) == 3);
  CHECK(running_at_once({.cpus = 0.1, .gpus = 0.6}, 5, 2) == 2);
  CHECK(all_is_free());
}

TEST_CASE("overhead is held but not used") {
  CHECK(rt::get(rt::with({.cpus = 2}).remote<variable>("OMP_NUM_THREADS")) == "2");
  CHECK(rt::get(rt::with({.cpus = 2, .overhead_cpus = 1}).remote<variable>("OMP_NUM_THREADS")) == "1");
  CHECK(rt::get(rt::with({.cpus = 1, .overhead_cpus = 2}).remote<variable>("OMP_NUM_THREADS")) == "1");
  CHECK(running_at_once({.cpus = 2, .overhead_cpus = 1}, 2, 1) == 1);
}

TEST_CASE("a worker sees only the GPUs that it was granted, and fractions share one") {
  REQUIRE(all_is_free());
  CHECK(rt::get(rt::remote<variable>("CUDA_VISIBLE_DEVICES")).empty());
  CHECK(rt::get(rt::with({.gpus = 2}).remote<variable>("CUDA_VISIBLE_DEVICES")) == "0,1");
  const auto halves = rt::with({.gpus = 0.5}).spawn_group<Holder>(3);
  CHECK(rt::get(halves.call<&Holder::devices>()) == std::vector<std::string>{"0", "0", "1"});
}

TEST_CASE("members that start together take different GPUs among those in use") {
  REQUIRE(all_is_free());
  const auto others = rt::with({.gpus = 0.6}).spawn_group<Holder>(2);
  rt::get(others.ready());
  const auto members = rt::with({.gpus = 0.2}).spawn_group<Holder>(2);
  CHECK(rt::get(members.call<&Holder::devices>()) == std::vector<std::string>{"0", "1"});
}

TEST_CASE("a reservation holds its bundles for the work that is placed in it, until its last handle goes") {
  REQUIRE(all_is_free());
  rt::Reservation reserved = rt::reserve({{.cpus = 1}, {.cpus = 1, .gpus = 1}}, rt::Strategy::strict_pack);
  CHECK(rt::get(rt::with({.gpus = 1, .placement = reserved[1]}).remote<variable>("CUDA_VISIBLE_DEVICES")) ==
        "0");
  const auto outside = rt::remote<own_pid>();
  CHECK(rt::get(rt::with({.placement = reserved[0]}).remote<same<int>>(4)) == 4);
  CHECK(rt::wait(std::vector{outside}, 1, 0).ready.empty());
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.cpus = 2, .placement = reserved[0]}).remote<own_pid>()),
            "bundle 0");
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.placement = reserved[5]}).remote<own_pid>()),
            "bundle 5");
  reserved = {};
  CHECK(rt::get(outside) > 0);
}

TEST_CASE("a reservation that cannot fit fails, with what was placed in it") {
  const rt::Reservation reserved = rt::reserve({{.cpus = 1}, {.cpus = 9}});
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.placement = reserved[0]}).remote<own_pid>()), "9 CPUs");
}

TEST_CASE("100 tasks that each reserve, use and free a group on one GPU all finish") {
  const auto other_gpu = rt::with({.gpus = 1}).spawn<Holder>();
  rt::get(other_gpu.ready());
  std::vector<rt::Ref<std::string>> refs(100);
  std::ranges::generate(refs, [] { return rt::remote<borrow_a_gpu>(); });
  CHECK(rt::get(refs, 120s) == std::vector<std::string>(100, "1"));
}

TEST_CASE("a named reservation is found, and lasts until it is released") {
  REQUIRE(all_is_free());
  rt::get(rt::reserve({{.gpus = 2}}, rt::Strategy::pack, {.name = "rig"}).ready());
  CHECK(rt::get(rt::with({.cpus = 0, .gpus = 2, .placement = rt::find_reservation("rig")[0]})
                    .remote<same<int>>(1)) == 1);
  CHECK_THROWS_AS(rt::reserve({{.cpus = 1}}, rt::Strategy::pack, {.name = "rig"}), rt::NameTaken);
  CHECK_THROWS_AS(rt::find<Holder>("rig"), rt::TypeMismatch);
  rt::release(rt::find_reservation("rig"));
  CHECK_THROWS_AS(rt::find_reservation("rig"), rt::NotFound);
  CHECK(all_is_free());
}
