#include "service/actors.hpp"

#include <doctest/doctest.h>
#include <kj/async-io.h>

#include <atomic>
#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <future>
#include <thread>

#include "service/mailbox.hpp"
#include "support/process.hpp"

namespace rt::service {
namespace {

// Classes, since CAF 0.17 dereferences a null pointer to spawn a function that takes no arguments.

struct Failing final : caf::event_based_actor {
  using event_based_actor::event_based_actor;
  caf::behavior make_behavior() override {
    quit(caf::sec::runtime_error);
    return {};
  }
};

struct Idle final : caf::event_based_actor {
  using event_based_actor::event_based_actor;
  caf::behavior make_behavior() override {
    return {[](int) {}};
  }
};

TEST_CASE("a budget allows so many restarts in any window") {
  RestartBudget budget(2, 10s);
  const Instant start{1h};
  CHECK(budget.spend(start));
  CHECK(budget.spend(start + 5s));
  CHECK_FALSE(budget.spend(start + 9s));
  CHECK(budget.spend(start + 10s));
  CHECK_FALSE(budget.spend(start + 11s));
}

TEST_CASE("a failing actor is restarted until its budget is spent, and then its failure is reported") {
  std::atomic<int> starts = 0;
  std::promise<std::string> reason;
  Actors actors;
  const auto start = [&] {
    ++starts;
    return actors.system().spawn<Failing>();
  };
  actors.supervise("the pump", start, RestartBudget(3, 1h),
                   [&](const std::string& why) { reason.set_value(why); });
  CHECK(test::contains(reason.get_future().get(), "the pump failed"));
  CHECK(starts == 4);
}

TEST_CASE("a supervised actor ends with its system, and is not restarted") {
  std::atomic<int> starts = 0;
  {
    Actors actors;
    const auto start = [&] {
      ++starts;
      return actors.system().spawn<Idle, caf::detached>();
    };
    actors.supervise("the pump", start, RestartBudget(3, 1h), [](const std::string&) {});
  }
  CHECK(starts == 1);
}

TEST_CASE("what other threads post runs on the loop, in each one's order") {
  constexpr int posts = 20'000;
  kj::AsyncIoContext io = kj::setupAsyncIo();
  Mailbox mailbox(io.unixEventPort);
  auto done = kj::newPromiseAndFulfiller<void>();
  std::array<int, 2> next{};
  int out_of_order = 0;
  const auto post_all = [&](size_t sender) {
    for (int i = 0; i < posts; ++i) {
      mailbox.post([&, sender, i] {
        if (next[sender]++ != i) ++out_of_order;
        if (next[0] + next[1] == 2 * posts) done.fulfiller->fulfill();
      });
    }
  };
  const std::jthread first(post_all, 0);
  const std::jthread second(post_all, 1);
  done.promise.wait(io.waitScope);
  CHECK(out_of_order == 0);
}

TEST_CASE("a wait for a descriptor ends if it was readable before") {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  const Pipe pipe;
  CHECK_FALSE(when_readable(io.unixEventPort, pipe.read.get()).poll(io.waitScope));
  write_all(pipe.write.get(), "x");
  CHECK(when_readable(io.unixEventPort, pipe.read.get()).poll(io.waitScope));
}

}  // namespace
}  // namespace rt::service
