#include "members.hpp"

namespace {

using collective::Op;

int count_heads() { return collective::allreduce(1); }
void die() { ::raise(SIGKILL); }

void reduce_for_ever() {
  for (std::vector<float> numbers(1 << 20);;) collective::allreduce(numbers);
}

void check_all_say(const std::vector<std::string>& complaints, const std::vector<std::string>& parts) {
  for (const std::string& complaint : complaints) {
    for (const std::string& part : parts) CHECK_HAS(complaint, part);
  }
}

TEST_CASE("a member that dies before its first call fails the others', which name it") {
  const auto team = team_of(3);
  team[1].call<&Member::run<die>>();
  check_all_say(complaints_of<count_heads>({team[0], team[2]}),
                {"allreduce (sum) of 1 int32", "rank 1 died", "SIGKILL"});
}

TEST_CASE("a member that dies in the middle of a transfer fails the call of every other, whichever it is") {
  for (const int victim : {0, 3}) {
    const auto team = team_of(4);
    const std::vector<int> pids = results_of<own_pid>(team);
    results_of<count_heads>(team);
    const auto calls = team.call<&Member::complaint<reduce_for_ever>>();
    REQUIRE(rt::wait(calls, 1, 0.1).ready.empty());
    ::kill(pids[victim], SIGKILL);
    for (int rank = 0; rank < 4; ++rank) {
      if (rank != victim) CHECK_HAS(rt::get(calls[rank], 25s), "rank " + std::to_string(victim) + " died");
    }
  }
}

void count_impatiently() {
  collective::set_timeout(0.5);
  count_heads();
}

TEST_CASE("a member that never arrives is named after the timeout, and hears of that when it does") {
  for (const bool has_met : {false, true}) {
    const auto team = team_of(3);
    if (has_met) results_of<count_heads>(team);
    rt::get(team.ready());
    rt::Ref<std::string> patient = team[0].call<&Member::complaint<count_heads>>();
    check_all_say(complaints_of<count_impatiently>({team[2]}), {"after 500 ms", "1", "not made"});
    CHECK_HAS(rt::get(patient, 25s), "after 500 ms");
    check_all_say(complaints_of<count_heads>({team[1]}), {"after 500 ms"});
  }
}

bool is_odd_one() { return collective::rank() == 2; }

void differ_in_size() {
  std::vector<float> numbers(is_odd_one() ? 0 : 100'000);
  collective::allreduce(numbers);
}
void differ_in_type() { is_odd_one() ? void(collective::allreduce(1.F)) : void(collective::allreduce(1)); }
void differ_in_op() { static_cast<void>(collective::allreduce(1, is_odd_one() ? Op::mean : Op::sum)); }
void differ_in_kind() { is_odd_one() ? collective::barrier() : void(count_heads()); }
void differ_in_root() {
  std::array<int, 1> number{};
  collective::broadcast(number, is_odd_one() ? 2 : 0);
  collective::barrier();
}
void differ_in_message() {
  std::vector<int> numbers(is_odd_one() ? 3 : 4);
  if (collective::rank() == 0) collective::send(numbers, 2);
  if (is_odd_one()) collective::receive(numbers, 0);
  collective::barrier();
}
void wait_in_a_circle() {
  std::array<int, 1> number{};
  is_odd_one() ? collective::receive(number, 0) : collective::barrier();
}

int reset_and_count() {
  collective::reset();
  return count_heads();
}

TEST_CASE("calls that disagree are an error in every member, until all reset") {
  const auto team = team_of(3);
  const auto check = [&](const std::vector<std::string>& complaints, const std::vector<std::string>& parts) {
    check_all_say(complaints, parts);
    check_all_say(complaints_of<count_heads>(team.members()), {parts.back(), "call rt::collective::reset"});
    CHECK(results_of<reset_and_count>(team) == std::vector(3, 3));
  };
  check(complaints_of<differ_in_size>(team.members()),
        {"of 100000 float32", "rank 2 makes allreduce (sum) of 0 float32"});
  check(complaints_of<differ_in_type>(team.members()),
        {"of 1 int32", "rank 2 makes allreduce (sum) of 1 float32"});
  check(complaints_of<differ_in_op>(team.members()), {"(sum)", "rank 2 makes allreduce (mean)"});
  check(complaints_of<differ_in_kind>(team.members()), {"allreduce", "rank 2 makes barrier"});
  check(complaints_of<differ_in_root>(team.members()),
        {"from rank 0", "rank 2 makes broadcast of 1 int32 from rank 2"});
  check(complaints_of<differ_in_message>(team.members()),
        {"rank 0 sent 4 int32, and rank 2 expects 3 int32"});
  check(complaints_of<wait_in_a_circle>(team.members()),
        {"wait for each other", "rank 2 is in receive of 1 int32 from rank 0"});
}

TEST_CASE("a member that has restarted is let back in by a reset, and not before") {
  const auto team = team_of(3, 1);
  results_of<count_heads>(team);
  CHECK_THROWS_AS(rt::get(team[1].call<&Member::run<die>>()), rt::ActorDied);
  check_all_say(complaints_of<count_heads>(team.members()), {"rank 1 died"});
  CHECK(results_of<reset_and_count>(team) == std::vector(3, 3));
}

void count_with_patience() {
  collective::set_timeout(3);
  count_heads();
}

TEST_CASE("before the first call, a restart counts as a death only until that member is at work again") {
  for (const bool is_at_work : {false, true}) {
    const auto team = team_of(2, 1);
    CHECK_THROWS_AS(rt::get(team[1].call<&Member::run<die>>()), rt::ActorDied);
    if (is_at_work) rt::get(team[1].call<&Member::run<own_pid>>());
    check_all_say(complaints_of<count_with_patience>({team[0]}),
                  {is_at_work ? "rank 1 has not made" : "rank 1 died"});
  }
}

std::vector<std::string> misuse() {
  std::vector<int> three(3);
  std::vector<float> floats(6);
  std::array<bool, 1> flags{};
  const auto complaint = [](auto call) {
    try {
      call();
      return std::string();
    } catch (const rt::InvalidArgument& error) {
      return std::string(error.what());
    }
  };
  return {complaint([&] { collective::broadcast(three, 2); }),
          complaint([&] { collective::allgather(three, three); }),
          complaint([&] { collective::allgather(three, floats); }),
          complaint([&] { collective::all_to_all(three, three); }),
          complaint([&] { collective::allreduce(flags); }),
          complaint([&] { collective::allreduce(three, Op::adasum); }),
          complaint([&] { collective::commit(); }),
          std::to_string(count_heads())};
}

TEST_CASE("a call that makes no sense is refused at once, and leaves the group whole") {
  const std::vector<std::string> complaints = results_of<misuse>(team_of(2))[1];
  const std::vector<std::string> wanted{"broadcast: a group of 2 has no rank 2",
                                        "`all` has 3 elements, and the blocks of 2 members make 6",
                                        "elements of one type",
                                        "the same multiple of 2",
                                        "must be numbers",
                                        "Adasum is only for",
                                        "only inside rt::collective::elastic",
                                        "2"};
  for (size_t i = 0; i < wanted.size(); ++i)
    CHECK_MESSAGE(complaints[i].find(wanted[i]) != std::string::npos, complaints[i]);
  CHECK_HAS(failure_of<rt::TaskError>(rt::remote<count_heads>()), "this is a task or the driver");
}

}  // namespace
