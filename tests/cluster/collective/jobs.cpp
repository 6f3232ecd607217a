/// Groups that run until the test does something to their nodes.

#include <rt/collective.hpp>

namespace {

namespace collective = rt::collective;

void say(const std::string& what) {
  std::printf("rank %d of %d on %s at %s %s\n", collective::rank(), collective::size(),
              rt::context().node.c_str(), collective::address().c_str(), what.c_str());
}

struct Reducer {
  void run() {
    say("is running");
    try {
      for (std::vector<float> numbers(1 << 16);;) collective::allreduce(numbers);
    } catch (const rt::CollectiveError& error) {
      say(error.what());
    }
  }
};

/// Ends once it has had three members, then two, and then three.
bool count_through_changes() {
  struct {
    int64_t steps = 0;
    int64_t sum = 0;
    int changes = 0;
  } state;
  collective::elastic(state, [&] {
    if (collective::size() == (state.changes % 2 == 0 ? 3 : 2)) ++state.changes;
    collective::commit();
    say("is at change " + std::to_string(state.changes));
    while (state.changes < 3) {
      state.sum += collective::allreduce(++state.steps, collective::Op::max);
      collective::commit();
    }
  });
  return state.steps > 0 && state.sum == state.steps * (state.steps + 1) / 2;
}

}  // namespace

int main(int, char** argv) {
  if (std::string(argv[1]) == "elastic")
    return rt::get(collective::run_elastic<count_through_changes>({2, 3}, {.resources = {{"slot", 1}}})) ? 0
                                                                                                         : 1;
  const auto team = rt::with({.spread = true}).spawn_group<Reducer>(3);
  rt::wait(team.call<&Reducer::run>(), 3);
}
