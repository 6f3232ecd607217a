/// What the node wants done. The raylet runs the effects first, and then delivers the messages.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/job.hpp"
#include "control/talk.hpp"
#include "ipc/codec.hpp"
#include "ipc/messages.hpp"
#include "node/config.hpp"

namespace rt::node {

/// Answered by `on_worker_exit` in the end, even if no process could start.
struct StartWorker {
  WorkerId worker{};
  JobId job{};
  bool is_driver = false;
};

struct SignalWorker {
  enum class With : bool { terminate, kill };
  WorkerId worker{};
  With with = With::kill;
};

/// Take back the unclaimed tickets below `end`, read the worker's ring, and then call `on_recalled`.
struct Recall {
  WorkerId worker{};
  ipc::Ticket end = 0;
};

/// Answered by `on_control_answer`, unless the link is lost: the node then asks again.
struct AskControl {
  uint64_t ticket = 0;
  control::talk::Question question;
};

/// For a peer's `on_frame`. Frames to one peer arrive in order, over a link that is dialled on demand. If
/// that fails or the link breaks, drop what is unsent and call `on_link_lost`: the node sends it again.
struct SendFrame {
  Owner peer;
  std::string address;
  std::string bytes;
};

/// Close the link to a peer, which is dead or has long been silent. A later frame dials anew.
struct DropLink {
  Owner peer;
};

/// Fetch the job's library and files unless the node has them, and answer with `on_job_prepared`.
struct PrepareJob {
  JobId job{};
  JobSpec spec;
  /// The job's log is here. Otherwise what its processes print on this node goes to `on_output`.
  bool is_home = false;
  /// A home job that nobody submitted: the control store made it for a detached actor or reservation.
  bool is_detached = false;
};

/// For the job's submitter, by the same way as its output.
struct Notice {
  JobId job{};
  std::string text;
};

/// What another node gave to `on_output`, for a job whose home is here.
struct AppendLog {
  JobId job{};
  std::string records;
};

/// What a process gave to `rt_publish`, for a job whose home is here. One process's records keep their order.
struct Published {
  JobId job{};
  NodeId node{};
  int pid = 0;
  std::string record;
};

/// A job whose home is here has no process left, on any node.
struct JobEnded {
  JobId job{};
  JobOutcome outcome;
  TaskCounts counts;
};

/// A job whose home is elsewhere has no process left on this node.
struct JobLeft {
  JobId job{};
};

/// Write the block to the file of this number, and answer with `on_disk_done`.
struct Spill {
  uint64_t file = 0;
  ipc::Block block;
};

/// Read the file into the block, and answer with `on_disk_done`. The file stays.
struct Restore {
  uint64_t file = 0;
  ipc::Block block;
};

struct DeleteSpill {
  uint64_t file = 0;
};

/// The node is no longer a part of the cluster, and must end at once with all its workers.
struct Exit {
  /// It was asked to leave. Otherwise it was fenced, and may join again as a new incarnation.
  bool has_drained = false;
  std::string reason;
};

using Effect =
    std::variant<StartWorker, SignalWorker, Recall, AskControl, SendFrame, DropLink, PrepareJob, Notice,
                 AppendLog, Published, JobEnded, JobLeft, Spill, Restore, DeleteSpill, Exit>;

class Outbox {
 public:
  /// Returns the message's size.
  template <class Message>
  size_t send(WorkerId to, const Message& message) {
    const Bytes bytes = encoder_.add(message);
    letters_.push_back({to, static_cast<size_t>(bytes.data() - encoder_.bytes().data()), bytes.size()});
    return bytes.size();
  }

  /// Calls `deliver(WorkerId, Bytes)` for each message in order, and forgets them.
  template <class Deliver>
  void take_messages(Deliver deliver) {
    for (const Letter& letter : letters_)
      deliver(letter.to, encoder_.bytes().subspan(letter.offset, letter.size));
    letters_.clear();
    encoder_.clear();
  }

  std::vector<Effect> effects;

 private:
  struct Letter {
    WorkerId to;
    size_t offset;
    size_t size;
  };
  ipc::Encoder encoder_;
  std::vector<Letter> letters_;
};

}  // namespace rt::node
