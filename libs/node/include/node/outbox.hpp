/// What the node wants done. The raylet runs the effects first, and then delivers the messages.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/job.hpp"
#include "ipc/codec.hpp"
#include "ipc/messages.hpp"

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

/// Answered by `on_name_claimed`.
struct ClaimName {
  std::string name;
  ObjectId actor;
  std::string class_name;
  JobId job{};
};

struct ReleaseName {
  std::string name;
  ObjectId actor;
};

/// Answered by `on_name_found`.
struct FindName {
  std::string name;
  std::string class_name;
  WorkerId worker{};
  ipc::RequestId request = 0;
};

/// For the job's submitter.
struct Notice {
  JobId job{};
  std::string text;
};

/// None of the job's processes is left.
struct JobEnded {
  JobId job{};
  JobOutcome outcome;
  TaskCounts counts;
};

using Effect =
    std::variant<StartWorker, SignalWorker, Recall, ClaimName, ReleaseName, FindName, Notice, JobEnded>;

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
