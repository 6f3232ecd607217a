/// What every part of rt says about a job: how it ended, and what it printed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.hpp"

namespace rt {

/// The numbers are stored and sent, and never change.
enum class JobState : uint8_t { running = 0, succeeded = 1, failed = 2, stopped = 3 };

/// Such as "succeeded".
std::string_view name_of(JobState state);

/// How a job ended.
struct JobOutcome {
  JobState state = JobState::running;
  /// What `rt submit` exits with: the result of `main`, or 128 and a signal's number.
  int32_t exit_code = 0;
  /// Why, if the job's own output does not say. `rt submit` prints it as an error.
  std::string message;
  bool operator==(const JobOutcome&) const = default;
};

/// A job's tasks by how they ended.
struct TaskCounts {
  uint64_t submitted = 0;
  uint64_t finished = 0;
  uint64_t failed = 0;
  uint64_t retried = 0;
  bool operator==(const TaskCounts&) const = default;
};

/// The numbers are stored and sent, and never change.
enum class LogStream : uint8_t { out = 0, err = 1 };
enum class LogSource : uint8_t { driver = 0, worker = 1, rt = 2 };

/// A piece of a job's output. The driver's is any run of bytes; a worker's and rt's are whole lines.
struct LogRecord {
  LogStream stream = LogStream::out;
  LogSource source = LogSource::driver;
  /// What the worker was running.
  std::string function;
  uint32_t pid = 0;
  NodeId node{};
  std::string text;
  bool operator==(const LogRecord&) const = default;
};

}  // namespace rt
