// The cluster has 3 of the resource `slot`.

#include "members.hpp"

namespace {

const rt::Options slot{.resources = {{"slot", 1}}};

struct Tally {
  int step = 0;
  /// Each step adds its number once, however many members share it.
  double sum = 0;
  /// Of the group, whenever that changed.
  std::vector<int> sizes;
};

void take_step(Tally& tally) {
  if (tally.sizes.empty() || tally.sizes.back() != collective::size())
    tally.sizes.push_back(collective::size());
  ++tally.step;
  tally.sum += collective::allreduce(double(tally.step), collective::Op::mean);
}

void check_whole(const Tally& tally) { CHECK(tally.sum == tally.step * (tally.step + 1.0) / 2); }

/// Steps until the group has its full size for the second time. The first time, the victim's process dies.
Tally lose_and_regain(int victim) {
  Tally tally;
  bool has_seen_loss = false;
  collective::elastic(tally, [&] {
    if (!tally.sizes.empty() && collective::size() == 2 && tally.sizes.back() == 3) has_seen_loss = true;
    const bool is_first_try = !has_seen_loss && std::ranges::count(tally.sizes, 3) == 0;
    for (int steps = 0; steps < 5 || collective::size() < 3; ++steps) {
      take_step(tally);
      if (is_first_try && steps == 3 && collective::size() == 3 && collective::rank() == victim)
        ::raise(SIGKILL);
      collective::commit();
    }
  });
  return tally;
}

TEST_CASE("an elastic group goes back to its last commit when a member dies, and takes it in again") {
  for (const int victim : {0, 2}) {
    const Tally tally = rt::get(collective::run_elastic<lose_and_regain>({2, 3}, slot, victim), 60s);
    check_whole(tally);
    CHECK(tally.step >= 8);
    CHECK(tally.sizes.back() == 3);
    CHECK(all_is_free());
  }
}

Tally shrink() {
  Tally tally;
  collective::elastic(tally, [&] {
    while (collective::size() > 1 || std::ranges::count(tally.sizes, 3) == 0) {
      take_step(tally);
      collective::commit();
      if (std::ranges::count(tally.sizes, 3) > 0 && collective::rank() == 0) ::raise(SIGKILL);
    }
    take_step(tally);
  });
  return tally;
}

TEST_CASE("an elastic group shrinks to its least size, and fails below that") {
  rt::Options options = slot;
  options.restarts = 0;
  const Tally tally = rt::get(collective::run_elastic<shrink>({1, 3}, options), 60s);
  check_whole(tally);
  CHECK(tally.sizes.back() == 1);
  CHECK_HAS(failure_of<rt::Error>(collective::run_elastic<shrink>({2, 3}, options)), "SIGKILL");
  CHECK(all_is_free());
}

Tally grow(const rt::Actor<Gate>& gate) {
  Tally tally;
  collective::elastic(tally, [&] {
    if (collective::rank() == 0) rt::get(gate.call<&Gate::note>(collective::size()));
    while (collective::size() < 3) {
      take_step(tally);
      collective::commit();
    }
    take_step(tally);
  });
  return tally;
}

TEST_CASE("an elastic group grows when there is room, and never waits for members that have none") {
  const auto gate = rt::spawn<Gate>();
  auto blocker = rt::with(slot).spawn<Gate>();
  rt::get(blocker.ready());
  const rt::Ref<Tally> result = collective::run_elastic<grow>({1, 5}, slot, gate);
  REQUIRE(eventually([&] { return std::ranges::count(rt::get(gate.call<&Gate::arrivals>()), 2) > 0; }));
  rt::kill(blocker);
  const Tally tally = rt::get(result, 60s);
  check_whole(tally);
  CHECK(tally.sizes.end()[-2] == 2);
  CHECK(all_is_free());
}

void disagree() {
  int state = 0;
  collective::elastic(state, [] {
    collective::commit();
    collective::rank() == 0 ? collective::barrier() : void(collective::allreduce(1));
  });
}

int lose_the_result() {
  int state = 0;
  collective::elastic(state, [] {});
  if (collective::rank() == 0) ::raise(SIGKILL);
  return 0;
}

/// The group is whole at first, and then rank 2 stops answering.
int outlast_a_hang() {
  int has_been_whole = 0;
  collective::elastic(has_been_whole, [&] {
    if (has_been_whole != 0) return;
    while (collective::size() < 3) collective::commit();
    has_been_whole = 1;
    collective::commit();
    collective::set_timeout(1);
    while (collective::rank() == 2) ::pause();
  });
  return collective::size();
}

TEST_CASE("an elastic group goes on without a member that hangs") {
  CHECK(rt::get(collective::run_elastic<outlast_a_hang>({1, 3}, slot), 60s) < 3);
  CHECK(all_is_free());
}

void throw_in_one() {
  int state = 0;
  collective::elastic(state, [] {
    if (collective::rank() == 1) throw std::runtime_error("no data");
  });
}

TEST_CASE("a program's own fault ends an elastic group with its cause") {
  CHECK_HAS(failure_of<rt::TaskError>(collective::run_elastic<disagree>({2, 2}, slot)),
            "the members disagree");
  CHECK_HAS(failure_of<rt::TaskError>(collective::run_elastic<throw_in_one>({2, 3}, slot)), "no data");
  CHECK_HAS(failure_of<rt::Unschedulable>(collective::run_elastic<throw_in_one>({4, 5}, slot)), "slot");
  CHECK_HAS(failure_of<rt::TaskError>(collective::run_elastic<lose_the_result>({2, 2}, slot)), "rank 0 died");
  CHECK_THROWS_AS(collective::run_elastic<throw_in_one>({3, 2}, slot), rt::InvalidArgument);
  CHECK(all_is_free());
}

void spin(const rt::Actor<Gate>& gate) {
  int state = 0;
  collective::elastic(state, [&] {
    rt::get(gate.call<&Gate::note>(::getpid()));
    while (true) collective::commit();
  });
}

TEST_CASE("cancelling an elastic group ends its members") {
  const auto gate = rt::spawn<Gate>();
  const rt::Ref<void> result = collective::run_elastic<spin>({2, 4}, slot, gate);
  const std::vector<int> pids = await_arrivals(gate, 2);
  rt::cancel(result);
  for (const int pid : pids) CHECK(is_gone(pid));
  CHECK(all_is_free());
}

}  // namespace
