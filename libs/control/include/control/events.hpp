/// What goes into the control core, and what comes out.
#pragma once

#include <optional>

#include "control/records.hpp"
#include "control/talk.hpp"

namespace rt::control {

/// Pairs a reply with its request. The core only hands it back.
enum class Ticket : uint64_t {};

/// Answered with the ClusterRecord.
struct Describe {};
/// Answered with Registered. The former life of a node with the same key is dead at once.
struct RegisterNode {
  NodeInfo info;
};
/// A node has a new link. Answered with Registered, or with the talk::Answer Fenced.
struct ResumeNode {
  Owner owner;
  std::string cluster_id;
};
/// Answered with a talk::Answer, and never refused. Any question is a sign of life.
struct NodeAsks {
  Owner owner;
  talk::Question question;
};
/// The node learns it from its next Pulse. A repeat can only shorten the time.
struct DrainNode {
  NodeId node{};
  Duration within{};
};
/// It is not stored: the autoscaler repeats it.
struct SetOutlook {
  talk::Outlook outlook;
};
/// Answered with the NodeRecords.
struct ListNodes {};
/// Answered with a list of its NodeRecord alone, or an empty one.
struct GetNode {
  NodeId node{};
};
/// Answered with the JobRecord, which may be queued.
struct AddJob {
  Owner owner;
  uint64_t request_id = 0;
  std::string name;
  std::vector<std::string> argv;
  PutLibrary library;
  /// Its hash is empty if the job has no files.
  PutLibrary files;
  int32_t priority = 0;
  std::string submission_id;
  std::string submission;
  JobId parent{};
};
struct FinishJob {
  JobId job{};
  JobOutcome outcome;
  TaskCounts tasks;
  std::string last_output;
};
/// Answered with the newest JobRecords that have no parent, oldest first.
struct ListJobs {
  uint32_t limit = 0;
};
/// Answered with the JobRecord, or Nothing.
struct GetJob {
  JobId job{};
  /// It is tried first.
  std::string submission_id;
};
struct DeleteJob {
  JobId job{};
};

using Request = std::variant<Describe, RegisterNode, ResumeNode, NodeAsks, DrainNode, SetOutlook, ListNodes,
                             GetNode, AddJob, FinishJob, ListJobs, GetJob, DeleteJob>;

/// The answer to a request that asks for nothing back, or that found nothing.
struct Nothing {};
/// A request that is refused changed nothing.
struct Refused {
  std::string message;
};
struct Registered {
  Owner owner;
  ClusterRecord cluster;
  std::string name;
  std::string address;
  bool is_head = false;
};

using Answer = std::variant<Nothing, Refused, ClusterRecord, Registered, talk::Answer,
                            std::vector<NodeRecord>, JobRecord, std::vector<JobRecord>>;

struct Asked {
  Ticket ticket{};
  Request request;
};
/// `Core::next_deadline` has come. An early one does no harm.
struct Tick {};
/// The last `Outbox::commit` is on disk.
struct Committed {};

using Event = std::variant<Asked, Tick, Committed>;

struct Reply {
  Ticket ticket{};
  Answer answer;
};

struct Death {
  Owner owner;
  std::string name;
  std::string cause;
};

/// A job that has left the history, and the node that has its log: 0 for an entrypoint, whose files any may
/// have.
struct Forgotten {
  JobId job{};
  NodeId node{};
};

/// What a step asks its host to do.
struct Outbox {
  /// To be written all or none, and then answered with Committed. No other comes before that.
  std::optional<Changes> commit;
  std::vector<Reply> replies;
  /// These two come once they are durable.
  std::vector<Death> deaths;
  std::vector<Forgotten> forgotten;
};

}  // namespace rt::control
