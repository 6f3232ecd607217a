// The local task and actor workloads of `rt bench`, on Ray through C++.
#include <ray/api.h>

#include "../workloads.hpp"

struct Idle {
  static Idle* create() { return new Idle; }
  int nothing() { return 0; }
};

int empty_task() { return 0; }

RAY_REMOTE(empty_task, Idle::create, &Idle::nothing);

template <class Submit>
void get_a_thousand(Submit submit) {
  std::vector<ray::ObjectRef<int>> refs;
  refs.reserve(1000);
  for (int i = 0; i < 1000; ++i) refs.push_back(submit());
  ray::Get(refs);
}

int main() {
  ray::RayConfig config;
  config.head_args = {"--num-cpus=2", "--node-ip-address=127.0.0.1", "--include-dashboard=false"};
  ray::Init(config);
  auto actor = ray::Actor(Idle::create).Remote();
  const auto task = [] { return ray::Task(empty_task).SetResource("CPU", 1).Remote(); };
  const auto call = [&] { return actor.Task(&Idle::nothing).Remote(); };
  figure("task_round_trip_us", 1e6 / rate([&] { task().Get(); }, 2));
  figure("tasks_per_s", 1000 * rate([&] { get_a_thousand(task); }, 2));
  figure("actor_round_trip_us", 1e6 / rate([&] { call().Get(); }, 2));
  figure("actor_calls_per_s", 1000 * rate([&] { get_a_thousand(call); }, 2));
  std::fflush(stdout);
  ray::Shutdown();
}
