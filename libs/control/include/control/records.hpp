/// What the control store remembers, and the changes by which it reaches the disk.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/bundle.hpp"
#include "base/ids.hpp"
#include "base/job.hpp"
#include "base/placement.hpp"
#include "base/time.hpp"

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
  /// Random, and kept in the node's home. A known key keeps its node's id, with the next incarnation.
  std::string key;
  /// In a record it is unique among the live nodes, and so may have gained a number.
  std::string name;
  std::string address;
  /// `gpus` counts whole devices, and `gpu_memory_bytes` is that of the largest.
  Bundle resources;
  Labels labels;
  bool is_head = false;
  bool operator==(const NodeInfo&) const = default;
};

/// The `cause_of_death` of a node that left as it was asked to.
inline constexpr std::string_view cause_drained = "it was drained";

/// A node in its latest incarnation.
struct NodeRecord {
  Owner owner;
  NodeInfo info;
  bool alive = false;
  int64_t started_ms = 0;
  /// Set once the node is asked to drain: the time that it was given.
  std::optional<Duration> drain_within;
  int64_t ended_ms = 0;
  /// Of a dead node, such as "it was silent for 3.5 s".
  std::string cause_of_death;
  bool operator==(const NodeRecord&) const = default;
};

/// A job, queued, running or past. It has no environment, which may hold secrets.
struct JobRecord {
  JobId id{};
  std::string name;
  std::vector<std::string> argv;
  std::string library_hash;
  uint64_t library_bytes = 0;
  /// The archive of the working folder. The hash is empty if there is none.
  std::string files_hash;
  uint64_t files_bytes = 0;
  /// The node that runs the driver, and that node's number for the request that added the job.
  Owner owner;
  uint64_t request_id = 0;
  /// The higher leaves the queue first.
  int32_t priority = 0;
  /// It waits for its turn. Its outcome says `running` meanwhile, as that of any job that has not ended.
  bool queued = false;
  /// It has no driver, only a detached actor or reservation, whose serial is the `request_id`.
  bool detached = false;
  JobOutcome outcome;
  TaskCounts tasks;
  /// When it was added, and from its admission on, when that was.
  int64_t started_ms = 0;
  int64_t ended_ms = 0;
  /// Of an entrypoint, which came through Ray's Jobs API: an id that no other job has, and opaque details.
  std::string submission_id;
  std::string submission;
  /// The entrypoint that submitted it, if one did. It is then a part of that job, and is not listed itself.
  JobId parent{};
  /// Of a job that failed: the end of its log.
  std::string last_output;

  /// True of a queued job too.
  bool running() const { return outcome.state == JobState::running; }
  bool operator==(const JobRecord&) const = default;
};

/// The actor or reservation behind a name.
struct NameRecord {
  std::string name;
  ObjectId id;
  std::string class_name;
  JobId job{};
  bool operator==(const NameRecord&) const = default;
};

/// All that a start reads back. Libraries stay on disk.
struct Stored {
  ClusterRecord cluster;
  std::map<NodeId, NodeRecord> nodes;
  std::map<JobId, JobRecord> jobs;
  std::map<std::string, NameRecord> names;
  bool operator==(const Stored&) const = default;
};

/// A job's library, or the archive of its working folder.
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
struct EraseNode {
  NodeId node{};
};
struct EraseName {
  std::string name;
};

/// A record stands for putting it in place of any earlier one.
using Change = std::variant<ClusterRecord, NodeRecord, JobRecord, NameRecord, PutLibrary, EraseLibrary,
                            EraseJob, EraseNode, EraseName>;
using Changes = std::vector<Change>;

/// What a disk does with a commit, libraries aside. Call it as `control::apply`, or `std::apply` is found
/// too.
void apply(Stored& stored, const Changes& changes);

}  // namespace rt::control
