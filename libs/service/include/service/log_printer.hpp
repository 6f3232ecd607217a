/// A job's log as its submitter sees it.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/job.hpp"
#include "base/limits.hpp"
#include "base/time.hpp"

namespace rt::service {

/// Passes the driver's output on unchanged, and prefixes each line of a worker.
///
/// With folding, a line is printed at once, and the same line from other workers in the next second is only
/// counted. The count is printed when that second ends. The first worker's own repeats are never folded.
class LogPrinter {
 public:
  static constexpr Duration fold_window = 1s;
  /// Past either of these, the oldest line's window ends early.
  static constexpr size_t max_open_lines = 16384;
  static constexpr size_t max_open_bytes = 16 * limits::mib;

  using Sink = std::function<void(LogStream, std::string_view)>;
  enum class Folding : bool { off, on };

  LogPrinter(Sink sink, Folding folding) : sink_(std::move(sink)), folding_(folding) {}

  /// Prints the counts that are due at `now`, and then `records`.
  void print(Instant now, const std::vector<LogRecord>& records);
  /// When `print` next has a count to give, even with no records; or `never`.
  Instant next_due() const;
  /// Prints the counts that are left.
  void finish() { print(never, {}); }

 private:
  using Process = std::pair<NodeId, uint32_t>;

  /// A line whose window is open.
  struct OpenLine {
    Instant due;
    Process first;
    uint64_t repeats = 0;
    std::set<Process> others;
    /// The first repeat, as it would have been printed.
    LogStream stream{};
    std::string sample;
  };
  using OpenLines = std::unordered_map<std::string, OpenLine>;

  void print_worker(Instant now, const LogRecord& record);
  bool fold(Instant now, const LogRecord& record, std::string_view prefix, std::string_view line);
  void close_oldest();
  std::string& buffer_for(LogStream stream);
  void flush();

  Sink sink_;
  Folding folding_;
  OpenLines open_;
  std::deque<OpenLines::value_type*> oldest_first_;
  size_t open_bytes_ = 0;
  LogStream buffered_stream_{};
  std::string buffer_;
};

}  // namespace rt::service
