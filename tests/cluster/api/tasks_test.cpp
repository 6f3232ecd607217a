#include <numeric>

#include "support.hpp"

namespace {

int add(int a, int b) { return a + b; }
void nothing() {}
std::string greet(const std::string& name, std::string_view mark) {
  return "hello " + name + std::string(mark);
}
rt::Ref<int> delegate(int n) { return rt::remote<add>(n, 1); }
int fibonacci(int n) {
  if (n < 2) return n;
  const std::vector<int> parts = rt::get({rt::remote<fibonacci>(n - 1), rt::remote<fibonacci>(n - 2)});
  return parts[0] + parts[1];
}
int note(const rt::Actor<Gate>& gate, int value) { return rt::get(gate.call<&Gate::note>(value)); }
void announce(const rt::Actor<Gate>& gate, int value) { gate.call<&Gate::note>(value); }

std::vector<int> pids_of_family() {
  std::vector<rt::Ref<int>> children(10);
  std::ranges::generate(children, [] { return rt::remote<own_pid>(); });
  std::vector<int> pids = rt::get(children);
  pids.push_back(::getpid());
  return pids;
}

rt::Context own_context() { return rt::context(); }

}  // namespace

TEST_CASE("a task runs in another process and returns its value") {
  CHECK(rt::get(rt::remote<add>(2, 3)) == 5);
  CHECK(rt::get(rt::remote<own_pid>()) != ::getpid());
  CHECK(rt::get(rt::remote<greet>("rt", "!")) == "hello rt!");
  CHECK(rt::get(rt::remote<[](int x) { return 2 * x; }>(21)) == 42);
  rt::get(rt::remote<nothing>());
}

TEST_CASE("a ref stands for its value, along a long chain") {
  rt::Ref<int> total = rt::put(0);
  for (int i = 0; i < 20'000; ++i) total = rt::remote<add>(total, 1);
  CHECK(rt::get(total) == 20'000);
}

TEST_CASE("a task can return a ref that outlives it") {
  CHECK(rt::get(rt::get(rt::remote<delegate>(4))) == 5);
}

TEST_CASE("nested tasks deeper than there are CPUs finish") {
  CHECK(rt::get(rt::remote<fibonacci>(13)) == 233);
}

TEST_CASE("500 parents that wait on 10 children each need at most 32 workers") {
  std::vector<rt::Ref<std::vector<int>>> parents(500);
  std::ranges::generate(parents, [] { return rt::remote<pids_of_family>(); });
  std::map<int, int> tasks_by_pid;
  for (const std::vector<int>& family : rt::get(parents)) {
    REQUIRE(family.size() == 11);
    for (const int pid : family) ++tasks_by_pid[pid];
  }
  CHECK(tasks_by_pid.size() <= 32);
}

TEST_CASE("many short tasks each run once and keep their own results") {
  std::vector<rt::Ref<int>> refs(50'000);
  std::vector<int> expected(refs.size());
  std::iota(expected.begin(), expected.end(), 1);
  for (size_t i = 0; i < refs.size(); ++i) refs[i] = rt::remote<add>(i, 1);
  CHECK(rt::get(refs) == expected);
}

TEST_CASE("any thread may call rt") {
  std::vector<int> totals(6);
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (int& total : totals) {
      threads.emplace_back([&total] {
        for (int i = 0; i < 300; ++i) total = rt::get(rt::remote<add>(rt::put(total), 1));
      });
    }
  }
  CHECK(totals == std::vector(6, 300));
}

TEST_CASE("the highest priority starts first") {
  const auto gate = rt::spawn<Gate>();
  const auto blocker = rt::with({.cpus = 2}).remote<occupy>(gate);
  await_arrivals(gate, 1);
  std::vector<rt::Ref<void>> refs;
  for (const int priority : {1, -5, 9, 0, 4})
    refs.push_back(rt::with({.cpus = 2, .priority = priority}).remote<announce>(gate, priority));
  rt::cancel(blocker);
  const std::vector<int> order = await_arrivals(gate, 6);
  CHECK(std::vector(order.begin() + 1, order.end()) == std::vector{9, 4, 1, 0, -5});
}

TEST_CASE("wait returns as many as were asked for, in the order given") {
  const auto gate = rt::spawn<Gate>();
  const std::vector refs{gate.call<&Gate::pass>(1), rt::put(2), rt::put(3)};
  CHECK(rt::wait(refs, 2).ready == std::vector{refs[1], refs[2]});
  CHECK(rt::wait(refs, 1).pending == std::vector{refs[0], refs[2]});
  CHECK(rt::wait(refs, 3, 10ms).pending == std::vector{refs[0]});
  CHECK_HAS(message_of<rt::InvalidArgument>([&] { rt::wait(refs, 4); }), "4 of 3");
  gate.call<&Gate::open>();
  CHECK(rt::wait(refs, 3).pending.empty());
}

TEST_CASE("a timeout of zero still sees a value that exists") { CHECK(rt::get(rt::put(7), 0) == 7); }

TEST_CASE("get times out and the work goes on") {
  const auto gate = rt::spawn<Gate>();
  const auto ref = gate.call<&Gate::pass>(5);
  CHECK_HAS(message_of<rt::Timeout>([&] { rt::get(ref, 0.01); }), ref.id());
  gate.call<&Gate::open>();
  CHECK(rt::get(ref) == 5);
}

TEST_CASE("on_ready calls back for a value that comes later and for one that is there") {
  const auto gate = rt::spawn<Gate>();
  std::atomic<int> sum = 0;
  const auto early = rt::put(1);
  const auto late = gate.call<&Gate::pass>(10);
  rt::get(early);
  for (const auto& ref : {early, late}) rt::on_ready(ref, [&sum, ref] { sum += rt::get(ref); });
  CHECK(eventually([&] { return sum == 1; }));
  gate.call<&Gate::open>();
  CHECK(eventually([&] { return sum == 11; }));
}

TEST_CASE("cancelling kills a running task, stops a waiting one, and fails what depends on them") {
  const auto gate = rt::spawn<Gate>();
  const auto running = rt::with({.cpus = 2}).remote<occupy>(gate);
  const int pid = await_arrivals(gate, 1)[0];
  const auto queued = rt::remote<note>(gate, -1);
  const auto dependent = rt::remote<add>(rt::remote<add>(running, 1), 1);
  rt::cancel(queued);
  rt::cancel(running);
  CHECK_HAS(failure_of<rt::Cancelled>(queued), "`note` was cancelled");
  CHECK_HAS(failure_of<rt::Cancelled>(dependent), "`occupy` was cancelled");
  CHECK(is_gone(pid));
  CHECK(rt::get(rt::remote<note>(gate, 2)) == 2);
  CHECK(rt::get(gate.call<&Gate::arrivals>()) == std::vector{pid, 2});
}

TEST_CASE("cancelling what has finished changes nothing") {
  const auto ref = rt::remote<add>(1, 1);
  rt::wait(std::vector{ref});
  rt::cancel(ref);
  CHECK(rt::get(rt::remote<add>(ref, 0)) == 2);
}

TEST_CASE("a task past its timeout is killed and not retried") {
  const auto gate = rt::spawn<Gate>();
  CHECK_HAS(failure_of<rt::Timeout>(rt::with({.timeout = 200ms}).remote<occupy>(gate)),
            "`occupy` ran past its timeout");
  const std::vector<int> pids = await_arrivals(gate, 1);
  CHECK(is_gone(pids[0]));
  CHECK(rt::get(gate.call<&Gate::arrivals>()).size() == 1);
}

TEST_CASE("the context says where the caller runs") {
  const rt::Context task = rt::get(rt::with({.name = "probe", .cpus = 2}).remote<own_context>());
  CHECK(rt::context().is_driver);
  CHECK_FALSE(task.is_driver);
  CHECK(task.function == "probe");
  CHECK(task.threads == 2);
  CHECK(task.job == rt::context().job);
  CHECK(task.node == rt::nodes()[0].name);
}

TEST_CASE("senseless options are refused where they are given") {
  const auto refusal = [](const rt::Options& options) {
    return message_of<rt::InvalidArgument>([&] { rt::with(options).remote<nothing>(); });
  };
  CHECK_HAS(refusal({.cpus = -1}), "`cpus` is -1");
  CHECK_HAS(refusal({.gpus = 1.5}), "whole number");
  CHECK_HAS(refusal({.retries = -2}), "`retries`");
  CHECK_HAS(refusal({.restarts = 1}), "actor");
  CHECK_HAS(refusal({.timeout = 0}), "`timeout`");
  CHECK_HAS(message_of<rt::InvalidArgument>([] { rt::get(rt::Ref<int>()); }), "empty");
}
