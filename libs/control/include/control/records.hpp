/// What the control store remembers, and the changes by which it reaches the disk.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/bundle.hpp"
#include "base/ids.hpp"
#include "base/job.hpp"

namespace rt::control {

/// The one row about the cluster itself.
struct ClusterRecord {
  /// Chosen at the first start. It tells this cluster's nodes from another's.
  std::string cluster_id;
  /// Raised at each start.
  uint64_t epoch = 0;
  /// Kept apart from the rows, so that a deleted job's number is not used again.
  uint32_t last_job = 0;
  uint32_t last_node = 0;
  bool operator==(const ClusterRecord&) const = default;
};

/// What a node says of itself.
struct NodeInfo {
  std::string name;
  std::string address;
  Bundle resources;
  std::vector<std::pair<std::string, std::string>> labels;
  bool operator==(const NodeInfo&) const = default;
};

/// A node in its latest incarnation.
struct NodeRecord {
  Owner owner;
  NodeInfo info;
  bool alive = false;
  int64_t started_ms = 0;
  bool operator==(const NodeRecord&) const = default;
};

/// A job, running or past. It has no environment, which may hold secrets.
struct JobRecord {
  JobId id{};
  std::string name;
  std::vector<std::string> argv;
  std::string library_hash;
  uint64_t library_bytes = 0;
  /// The node that runs the driver, and that node's number for the request that added the job.
  Owner owner;
  uint64_t request_id = 0;
  JobOutcome outcome;
  TaskCounts tasks;
  int64_t started_ms = 0;
  /// 0 while the job runs, and if nobody saw it end.
  int64_t ended_ms = 0;

  bool running() const { return outcome.state == JobState::running; }
  bool operator==(const JobRecord&) const = default;
};

/// The actor behind a name.
struct NameHolder {
  ObjectId actor;
  std::string class_name;
  JobId job{};
  bool operator==(const NameHolder&) const = default;
};

/// All that a start reads back. Libraries stay on disk.
struct Stored {
  ClusterRecord cluster;
  std::vector<NodeRecord> nodes;
  std::vector<JobRecord> jobs;
};

struct PutLibrary {
  std::string hash;
  std::string bytes;
};
struct EraseLibrary {
  std::string hash;
};
struct EraseJob {
  JobId job{};
};

/// A record stands for putting it in place of any earlier one.
using Change = std::variant<ClusterRecord, NodeRecord, JobRecord, PutLibrary, EraseLibrary, EraseJob>;
using Changes = std::vector<Change>;

}  // namespace rt::control
