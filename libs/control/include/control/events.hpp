/// What goes into the control core, and what comes out.
#pragma once

#include <optional>

#include "control/records.hpp"

namespace rt::control {

/// Pairs a reply with its request. The core only hands it back.
enum class Ticket : uint64_t {};

/// Answered with the ClusterRecord.
struct Describe {};
/// Answered with Registered.
struct RegisterNode {
  NodeInfo info;
};
/// Answered with the NodeRecords.
struct ListNodes {};
/// Answered with the JobRecord.
struct AddJob {
  Owner owner;
  uint64_t request_id = 0;
  std::string name;
  std::vector<std::string> argv;
  PutLibrary library;
};
struct FinishJob {
  JobId job{};
  JobOutcome outcome;
  TaskCounts tasks;
};
/// Answered with the newest JobRecords, oldest first.
struct ListJobs {
  uint32_t limit = 0;
};
/// Answered with the JobRecord, or Nothing.
struct GetJob {
  JobId job{};
};
struct DeleteJob {
  JobId job{};
};
/// Answered with the NameHolder: the claimant, unless the name was taken.
struct ClaimName {
  std::string name;
  NameHolder holder;
};
struct ReleaseName {
  std::string name;
  ObjectId actor;
};
/// Answered with the NameHolder, or Nothing.
struct FindName {
  std::string name;
};

using Request = std::variant<Describe, RegisterNode, ListNodes, AddJob, FinishJob, ListJobs, GetJob,
                             DeleteJob, ClaimName, ReleaseName, FindName>;

/// The answer to a request that asks for nothing back, or that found nothing.
struct Nothing {};
/// Any request may be refused. It then changed nothing.
struct Refused {
  std::string message;
};
struct Registered {
  Owner owner;
  ClusterRecord cluster;
};

using Answer = std::variant<Nothing, Refused, ClusterRecord, Registered, std::vector<NodeRecord>, JobRecord,
                            std::vector<JobRecord>, NameHolder>;

struct Asked {
  Ticket ticket{};
  Request request;
};
/// The link to this incarnation has closed.
struct NodeLost {
  Owner owner;
};
/// The last `Outbox::commit` is on disk.
struct Committed {};

using Event = std::variant<Asked, NodeLost, Committed>;

struct Reply {
  Ticket ticket{};
  Answer answer;
};

/// What a step asks its host to do.
struct Outbox {
  /// To be written all or none, and then answered with Committed. No other comes before that.
  std::optional<Changes> commit;
  std::vector<Reply> replies;
  /// Jobs that have left the history, and whose logs can go.
  std::vector<JobId> forgotten;
};

}  // namespace rt::control
