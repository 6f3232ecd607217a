/// Running programs in tests, and waiting on conditions. Link rt_test_sandbox, from sandbox.cmake.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/time.hpp"

namespace rt::test {

using Words = std::vector<std::string>;
/// Changes to the test's own environment. No value removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// It only guards against a hang, so it allows for a busy machine.
inline constexpr Duration patience = 60s;

/// Whether `condition` came true in time.
bool wait_until(const std::function<bool()>& condition, Duration timeout = patience);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
size_t occurrences(std::string_view text, std::string_view part);

/// A zombie is not alive.
bool is_alive(pid_t pid);

/// How a program ended, and all that it printed.
struct Result {
  /// The exit status, or 128 and the number of the signal.
  int status = 0;
  std::string out;
  std::string err;
};
/// For INFO and CAPTURE.
std::ostream& operator<<(std::ostream& stream, const Result& result);

struct RunOptions {
  Environment environment;
  std::string directory;
  /// A descriptor to use as standard output, which is then not captured.
  int output = -1;
};

/// A program in the background, in a process group of its own. It is killed if it outlives this object.
class Process {
 public:
  explicit Process(const Words& argv, const RunOptions& options = {});
  Process(Process&& other) noexcept;
  ~Process();

  pid_t pid() const { return pid_; }
  bool running() const { return pid_ != 0 && is_alive(pid_); }
  void signal(int signal) const;
  /// What it has printed so far.
  std::string out() const;
  std::string err() const;
  /// Whether `text` appeared, on either stream, before it ended or the time was up.
  bool wait_for_output(std::string_view text, Duration timeout = patience) const;
  /// Throws a Failure, with the output so far, if it is still running after `timeout`.
  Result wait(Duration timeout = patience);

 private:
  std::string command_;
  Fd out_;
  Fd err_;
  pid_t pid_ = 0;
};

inline Result run(const Words& argv, const RunOptions& options = {}, Duration timeout = patience) {
  return Process(argv, options).wait(timeout);
}

}  // namespace rt::test
