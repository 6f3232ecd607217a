// Workloads whose tasks do real work.
#include <rt/rt.hpp>
#include <thread>

#include "workloads.hpp"

namespace {

uint64_t cell(uint64_t steps, uint64_t left, uint64_t middle, uint64_t right) {
  return spin(steps, left ^ middle ^ right);
}

/// Steps a second.
double work_for(double seconds) {
  return rate([] { spin(10'000); }, seconds) * 10'000;
}

struct Idle {
  int nothing() { return 0; }
};

struct Service {
  void serve() {
    while (true) spin(1'000'000);
  }
};

/// Every thread must reach the barrier, so one that is off its CPU holds up the rest.
double train() {
  const int threads = rt::context().threads;
  return rate([threads] {
#pragma omp parallel
    spin(200'000 / threads);
  });
}

}  // namespace

void stencil() {
  const auto run = [](uint64_t steps, int rows) {
    std::vector row(stencil_width, rt::put(uint64_t{1}));
    for (int i = 0; i < rows; ++i) {
      std::vector<rt::Ref<uint64_t>> next(stencil_width);
      for (int x = 0; x < stencil_width; ++x) {
        next[x] = rt::remote<cell>(steps, row[(x + stencil_width - 1) % stencil_width], row[x],
                                   row[(x + 1) % stencil_width]);
      }
      row = std::move(next);
    }
    rt::get(row);
  };
  run(0, 100);
  figure("shortest_useful_task_us", shortest_useful_task_us(steps_per_microsecond(), run));
}

void under_load() {
  const auto actor = rt::spawn<Idle>();
  rt::get(actor.ready());
  std::vector<double> trips;
  std::array<double, 2> work{};
  // In turns, so that a drift in the machine's speed falls on both alike.
  for (int turn = 0; turn < 24; ++turn) {
    const std::vector busy{rt::remote<work_for>(0.5), rt::remote<work_for>(0.5)};
    for (const double end = now() + 0.48; turn % 2 == 1 && now() < end;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      const double start = now();
      rt::get(actor.call<&Idle::nothing>());
      trips.push_back((now() - start) * 1e6);
    }
    for (const double steps : rt::get(busy)) work[turn % 2] += steps;
  }
  std::ranges::sort(trips);
  figure("busy_round_trip_p50_us", trips[trips.size() / 2]);
  figure("busy_round_trip_p99_us", trips[trips.size() * 99 / 100]);
  figure("busy_workers_slowed_percent", 100 * (1 - work[1] / work[0]));
}

void overhead_reservation() {
  const auto service = rt::spawn<Service>();
  service.call<&Service::serve>();
  rt::get(service.ready());
  figure("trainer_on_all_cores_steps_per_s", rt::get(rt::with({.cpus = 2}).remote<train>()));
  figure("trainer_with_overhead_steps_per_s",
         rt::get(rt::with({.cpus = 2, .overhead_cpus = 1}).remote<train>()));
}
