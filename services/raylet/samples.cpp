#include "samples.hpp"

#include <algorithm>
#include <cmath>

#include "machine/memory.hpp"

namespace rt::raylet {
namespace {

constexpr Duration busy_period = 1s;
constexpr Duration idle_period = 15s;
constexpr Duration hurry_time = 30s;
constexpr Duration kept_time = 1h;
constexpr int64_t most_points = 300;

std::vector<int> all_cores(const machine::NodeResources& resources) {
  std::vector<int> cores = resources.work_cores;
  cores.insert(cores.end(), resources.system_cores.begin(), resources.system_cores.end());
  std::ranges::sort(cores);
  return cores;
}

}  // namespace

/// Made at the first sample, which keeps them out of the raylet's start.
struct Samples::Gauges {
  Sample read() {
    if (!cpus) {
      cpus.emplace(cores);
      memory.emplace();
      gpus = machine::gauge_gpus(devices);
    }
    const Instant now = Clock::now();
    const double total = cpus->busy_seconds();
    const double spent = std::max(0.0, total - std::exchange(busy_seconds, total));
    const Instant before = std::exchange(read_at, now);
    const machine::MemoryUse use = memory->read();
    const machine::GpuUse gpu = gpus ? gpus() : machine::GpuUse{};
    // The kernel counts in ticks, which may round a full load up.
    const double busy = std::min(spent / seconds(now - before), static_cast<double>(cores.size()));
    return {.at = now,
            .busy_cpus = before == Instant{} ? 0 : busy,
            .memory_used_bytes = static_cast<double>(use.used_bytes),
            .memory_limit_bytes = static_cast<double>(use.limit_bytes),
            .busy_gpus = gpu.busy,
            .gpu_memory_used_bytes = static_cast<double>(gpu.used_bytes),
            .gpu_memory_bytes = static_cast<double>(gpu.total_bytes)};
  }

  std::vector<int> cores;
  std::vector<machine::Gpu> devices;
  std::optional<machine::CpuGauge> cpus;
  std::optional<machine::MemoryGauge> memory;
  machine::GpuGauge gpus;
  Instant read_at{};
  double busy_seconds = 0;
};

Samples::Samples(Engine& engine, Clerk& clerk, ControlLink& control, const machine::NodeResources& resources)
    : engine_(engine),
      clerk_(clerk),
      control_(control),
      resources_(resources),
      gauges_(std::make_shared<Gauges>(Gauges{all_cores(resources), resources.gpus})) {}

void Samples::begin() { timer_ = sample_after(busy_period / 4).eagerlyEvaluate(nullptr); }

void Samples::hurry() {
  hurried_until_ = Clock::now() + hurry_time;
  if (!is_resting_) return;
  timer_ = sample_after(std::max<Duration>(kept_.back().at + busy_period - Clock::now(), 0s))
               .eagerlyEvaluate(nullptr);
}

kj::Promise<void> Samples::sample_after(Duration delay) {
  is_resting_ = delay > busy_period;
  const auto sample = std::make_shared<Sample>();
  const auto measure = [gauges = gauges_, sample] {
    *sample = gauges->read();
    return "";
  };
  return control_.after(delay)
      .then([this, measure] { return clerk_.ask(measure).ignoreResult(); })
      .then([this, sample] {
        const node::Status status = engine_.node().status();
        keep(*sample, status);
        return sample_after(status.workers > 0 || sample->at < hurried_until_ ? busy_period : idle_period);
      });
}

void Samples::keep(Sample sample, const node::Status& status) {
  sample.granted_cpus = to_units(status.total.cpus - status.free.cpus);
  sample.granted_gpus = to_units(status.total.gpus - status.free.gpus);
  sample.store_used_bytes = static_cast<double>(status.store_used_bytes);
  sample.spilled_bytes = static_cast<double>(status.spilled_bytes);
  kept_.push_back(sample);
  while (kept_.front().at + kept_time < sample.at) kept_.pop_front();
}

void Samples::write(proto::NodeStatus::Builder status) const {
  status.setSystemCpus(resources_.system_cpus);
  if (kept_.empty()) return;
  const Sample& latest = kept_.back();
  auto load = status.initLoad();
  load.setBusyCpus(std::round(latest.busy_cpus * 100) / 100);
  load.setMemoryUsedBytes(std::llround(latest.memory_used_bytes));
  load.setMemoryLimitBytes(std::llround(latest.memory_limit_bytes));
  load.setBusyGpus(latest.busy_gpus);
  load.setGpuMemoryUsedBytes(std::llround(latest.gpu_memory_used_bytes));
  load.setGpuMemoryBytes(std::llround(latest.gpu_memory_bytes));
}

Json Samples::history(Duration span) const {
  const Instant now = Clock::now();
  const Duration width = std::max<Duration>(span / most_points, 1ms);
  std::map<int64_t, std::vector<const Sample*>> groups;
  for (const Sample& sample : kept_) {
    if (sample.at + span + idle_period >= now)
      groups[sample.at.time_since_epoch() / width].push_back(&sample);
  }
  Json::Array ages;
  for (const auto& [slot, group] : groups) ages.emplace_back((now - group.back()->at) / 1ms);
  Json history = Json::object().set("now_ms", unix_time_ms()).set("age_ms", std::move(ages));
  const auto add = [&](const char* name, double Sample::*quantity) {
    Json::Array means;
    for (const auto& [slot, group] : groups) {
      double sum = 0;
      for (const Sample* sample : group) sum += sample->*quantity;
      means.emplace_back(std::round(100 * sum / static_cast<double>(group.size())) / 100);
    }
    history.set(name, std::move(means));
  };
  add("busy_cpus", &Sample::busy_cpus);
  add("granted_cpus", &Sample::granted_cpus);
  add("memory_used_bytes", &Sample::memory_used_bytes);
  add("busy_gpus", &Sample::busy_gpus);
  add("granted_gpus", &Sample::granted_gpus);
  add("gpu_memory_used_bytes", &Sample::gpu_memory_used_bytes);
  add("store_used_bytes", &Sample::store_used_bytes);
  add("spilled_bytes", &Sample::spilled_bytes);
  return history;
}

}  // namespace rt::raylet
