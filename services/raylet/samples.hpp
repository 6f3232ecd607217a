#pragma once

#include <deque>

#include "base/json.hpp"
#include "clerk.hpp"
#include "control_link.hpp"
#include "machine/load.hpp"
#include "machine/resources.hpp"

namespace rt::raylet {

/// The node's load over the last hour: each second while it has work or somebody looks, and otherwise seldom.
class Samples {
 public:
  Samples(Engine& engine, Clerk& clerk, ControlLink& control, const machine::NodeResources& resources);

  /// Call it once the engine has begun.
  void begin();
  /// Samples often from now, for a while.
  void hurry();

  /// Adds the latest sample, and the CPUs that are kept for the services.
  void write(proto::NodeStatus::Builder status) const;
  /// An array for each quantity. Neighbouring samples are averaged, so that none has more than some hundreds.
  Json history(Duration span) const;

 private:
  struct Gauges;
  struct Sample {
    Instant at;
    double busy_cpus = 0;
    double granted_cpus = 0;
    double memory_used_bytes = 0;
    double memory_limit_bytes = 0;
    double busy_gpus = 0;
    double granted_gpus = 0;
    double gpu_memory_used_bytes = 0;
    double gpu_memory_bytes = 0;
    double store_used_bytes = 0;
    double spilled_bytes = 0;
  };

  kj::Promise<void> sample_after(Duration delay);
  void keep(Sample sample, const node::Status& status);

  Engine& engine_;
  Clerk& clerk_;
  ControlLink& control_;
  const machine::NodeResources& resources_;
  /// Only the clerk's thread uses them.
  std::shared_ptr<Gauges> gauges_;
  std::deque<Sample> kept_;
  Instant hurried_until_{};
  bool is_resting_ = false;
  kj::Promise<void> timer_ = nullptr;
};

}  // namespace rt::raylet
