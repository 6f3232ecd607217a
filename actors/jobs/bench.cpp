/// The job behind `rt bench`. docs/performance.md describes the workloads; tests/bench/peers/ray_micro.py
/// runs them on Ray.

#include <algorithm>
#include <rt/rt.hpp>
#include <thread>

#include "footprint.hpp"
#include "settings.hpp"

namespace rt::jobs {
namespace {

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int nothing() { return 0; }
int follow(int) { return 0; }

struct Idle {
  int nothing() { return 0; }
};

template <class Submit>
void get_a_thousand(Submit submit) {
  std::vector<Ref<int>> refs(1000);
  std::ranges::generate(refs, submit);
  rt::get(refs);
}

void chain() {
  Ref<int> ref = rt::remote<nothing>();
  for (int i = 1; i < 500; ++i) ref = rt::remote<follow>(ref);
  rt::get(ref);
}

void new_actor() {
  const Actor<Idle> actor = rt::spawn<Idle>();
  rt::get(actor.call<&Idle::nothing>());
  rt::kill(actor);
}

class Bench {
 public:
  explicit Bench(const Settings& settings)
      : stretch_seconds_(settings.number("seconds").value()),
        only_(settings.all("only")),
        as_json_(settings.has("json")) {}
  Bench(const Bench&) = delete;
  ~Bench() {
    if (as_json_) std::puts(printed_ == 0 ? "{}" : "}");
  }

  bool wants(const std::string& name) const {
    return only_.empty() || std::ranges::find(only_, name) != only_.end();
  }

  void print(const char* name, double value) {
    if (!wants(name)) return;
    if (as_json_) std::printf("%s\"%s\": %.6g", printed_ == 0 ? "{" : ", ", name, value);
    if (!as_json_)
      std::printf("%-24s %12.*f\n", name, value >= 1000 || value == static_cast<long>(value) ? 0 : 3, value);
    ++printed_;
  }

  /// Prints `convert(calls of body a second)`: the median of three timed stretches after a warm-up.
  template <class Body, class Convert>
  void time(const char* name, Body body, Convert convert) {
    if (!wants(name)) return;
    body();
    std::array<double, 3> rates{};
    for (double& rate : rates) {
      const double start = now_seconds();
      for (; now_seconds() - start < stretch_seconds_; ++rate) body();
      rate /= now_seconds() - start;
    }
    std::ranges::sort(rates);
    print(name, convert(rates[1]));
  }

  void watch_idle_cluster() {
    if (!wants("idle_cpu_percent") && !wants("idle_pss_mib") && !wants("processes")) return;
    std::this_thread::sleep_for(std::chrono::duration<double>(2.5 * stretch_seconds_));
    const Footprint before = measure_footprint();
    std::this_thread::sleep_for(std::chrono::duration<double>(5 * stretch_seconds_));
    const Footprint after = measure_footprint();
    print("idle_cpu_percent",
          std::max(0.0, after.cpu_seconds - before.cpu_seconds) / (5 * stretch_seconds_) * 100);
    print("idle_pss_mib", after.pss_mib);
    print("processes", static_cast<double>(after.processes));
  }

 private:
  double stretch_seconds_;
  std::vector<std::string> only_;
  bool as_json_;
  int printed_ = 0;
};

void run(const Settings& settings) {
  rt::get(rt::remote<nothing>());
  const double first_result = now_seconds();
  Bench bench(settings);
  bench.print("start_to_first_result_s", first_result - settings.number("started").value());
  bench.watch_idle_cluster();

  const auto times = [](double count) { return [count](double rate) { return rate * count; }; };
  const auto each_in = [](double units) { return [units](double rate) { return units / rate; }; };
  const Actor<Idle> actor = rt::spawn<Idle>();
  const auto task = [] { return rt::remote<nothing>(); };
  const auto call = [&] { return actor.call<&Idle::nothing>(); };
  const std::vector<uint8_t> block(bench.wants("put_gib_per_s") ? 100 << 20 : 0, 1);

  bench.time(
      "task_round_trip_us", [&] { rt::get(task()); }, each_in(1e6));
  bench.time(
      "tasks_per_s", [&] { get_a_thousand(task); }, times(1000));
  bench.time("chain_tasks_per_s", chain, times(500));
  bench.time(
      "actor_round_trip_us", [&] { rt::get(call()); }, each_in(1e6));
  bench.time(
      "actor_calls_per_s", [&] { get_a_thousand(call); }, times(1000));
  bench.time(
      "small_puts_per_s", [] { rt::put(0); }, times(1));
  bench.time(
      "put_gib_per_s", [&] { rt::put(block); }, times(static_cast<double>(block.size()) / (1 << 30)));
  bench.time(
      "groups_per_s", [] { rt::get(rt::reserve({{.cpus = 0.5}}).ready()); }, times(1));
  bench.time("actor_start_ms", new_actor, each_in(1e3));
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  rt::jobs::run({argc, argv});
  return 0;
}
