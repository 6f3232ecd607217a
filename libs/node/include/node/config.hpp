#pragma once

#include <string>
#include <vector>

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/ids.hpp"
#include "base/limits.hpp"
#include "base/placement.hpp"
#include "base/time.hpp"

namespace rt::node {

struct Gpu {
  std::string id;
  /// 0 if unknown, and then no request for GPU memory fits the device.
  int64_t memory_bytes = 0;
};

/// The arena's bytes, which the node touches only to send and receive objects.
class Memory {
 public:
  virtual Bytes read(uint64_t offset, uint64_t size) = 0;
  /// A hint that the range is about to be written, from its start on.
  virtual void expect(uint64_t /*offset*/, uint64_t /*size*/) {}
  /// False if the system has no memory to back it.
  virtual bool write(uint64_t offset, Bytes data) = 0;

 protected:
  ~Memory() = default;
};

/// What a node is, for its whole life.
struct Config {
  Owner owner;
  std::string cluster_id;
  /// As the control store knows them.
  std::string name;
  std::string address;
  Labels labels;
  /// CPUs, memory and custom resources; the GPUs are in `gpus`.
  Bundle total;
  std::vector<Gpu> gpus;
  /// Where workers run. Empty leaves them where the raylet may run.
  std::vector<int32_t> work_cores;
  /// Whether work with `overhead_cpus` is confined to as many cores as it has threads.
  bool may_pin = false;

  Memory* memory = nullptr;
  uint64_t store_bytes = limits::gib;
  /// Whether objects that nobody is reading may go to disk.
  bool may_spill = true;
  /// Objects move between nodes in pieces of this size.
  uint64_t chunk_bytes = 256 * limits::kib;
  /// What is kept so that lost results can be made again: tasks, and arguments that could not be made again.
  uint64_t lineage_bytes = limits::gib;
  uint64_t submit_budget_bytes = 64 * limits::mib;
  Duration unschedulable_grace = 10s;
  /// With this many tasks blocked in `get`, only what they wait for may start. 0 for 4 a CPU, and at
  /// least 16.
  uint32_t max_blocked_workers = 0;
};

/// A job as its submitter described it. Every node that runs a part of the job gets this from another.
struct JobSpec {
  std::string library_hash;
  /// Of the `--working-dir`; empty without one.
  std::string files_hash;
  std::vector<std::string> argv;
  /// Equal on two raylets, or a raylet and a submitter, that see the same files.
  std::string submitter_host;
  /// The submitter's, which apply on its own host.
  std::string directory;
  std::vector<std::string> environment;
  /// From `--env`, as NAME=VALUE. They apply everywhere.
  std::vector<std::string> variables;
  /// Its tasks go before those of a job with a lower one.
  int32_t priority = 0;
  /// The job that its work is shown under, if that is another: the entrypoint that submitted it.
  JobId part_of{};
  auto fields() {
    return std::tie(library_hash, files_hash, argv, submitter_host, directory, environment, variables,
                    priority, part_of);
  }
};

/// How a job's processes start on this node.
struct JobSetting {
  /// The node's own copy, which is named by its hash.
  std::string library;
  std::string directory;
  std::vector<std::string> environment;
  /// Another raylet runs on the host, and would pin its work to the same cores.
  bool shares_host = false;
  /// If set, the job cannot run here, and this says why.
  std::string error;
};

}  // namespace rt::node
