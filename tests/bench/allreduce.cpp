/// Usage: allreduce.so PREFIX MEMBERS. The members spread over the cluster's nodes.

#include "allreduce.hpp"

#include <rt/collective.hpp>

struct Timer {
  std::string run(const std::string& prefix) {
    return time_allreduces(prefix, [](std::vector<float>& numbers) { rt::collective::allreduce(numbers); });
  }
};

int main(int, char** argv) {
  const auto team = rt::with({.spread = true}).spawn_group<Timer>(std::stoi(argv[2]));
  std::fputs(rt::get(team.call<&Timer::run>(argv[1])).front().c_str(), stdout);
}
