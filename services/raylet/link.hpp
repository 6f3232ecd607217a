#pragma once

#include <deque>
#include <vector>

#include "process.hpp"

namespace rt::raylet {

/// The raylet's end of one worker's rings. Sending never waits: what does not fit is kept for later.
class Link {
 public:
  explicit Link(ProcessPtr started);

  /// The worker sees the message after the next `flush`.
  void write(Bytes message);
  void flush();
  bool has_backlog() const { return !backlog_.empty(); }

  ProcessPtr process;
  ipc::RingReader reader;
  /// 0 while the process is blank.
  WorkerId worker{};
  bool is_running = false;
  bool needs_flush = false;

 private:
  void write_backlog();

  ipc::RingWriter writer_;
  std::deque<std::vector<std::byte>> backlog_;
  /// Of the first message in the backlog.
  size_t written_bytes_ = 0;
};

}  // namespace rt::raylet
