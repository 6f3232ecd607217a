/// A child process that is talked to over its standard streams, with a deadline on every wait.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace rt::launch {

/// A deadline has passed.
class Late : public Failure {
 public:
  using Failure::Failure;
};

/// Whoever started the work no longer wants it.
class Abandoned : public Failure {
 public:
  Abandoned() : Failure("it was called off") {}
};

/// The child has a session of its own, so a terminal neither signals it nor is asked for a password. It
/// learns of this process's end, however that comes, from its standard input.
class Channel {
 public:
  /// Once `abandon` is readable, every wait throws Abandoned.
  explicit Channel(const std::vector<std::string>& argv, int abandon = -1);
  /// Ends the child, unless it was let go.
  ~Channel();

  /// False if the child has gone.
  bool send(std::string_view data, Instant deadline);
  /// The next line of its standard output, or nothing once it has ended.
  std::optional<std::string> receive(Instant deadline);
  void close_input() { input_ = {}; }
  /// Waits for its end, and gives the status as `waitpid` does.
  int finish(Instant deadline);
  /// It may go on without this process.
  void let_go() { is_let_go_ = true; }
  /// Waits take no more notice of `abandon`.
  void persevere() { abandon_ = -1; }

  /// What has not been received.
  std::string& output() { return out_; }
  /// The end of what it has written to standard error.
  const std::string& errors() const { return err_; }

 private:
  /// Waits for something to happen, and writes what it can of `data`.
  void pump(Instant deadline, std::string_view* data = nullptr);

  std::string program_;
  int abandon_;
  pid_t pid_ = 0;
  Fd process_;
  Fd input_;
  Fd output_;
  Fd errors_;
  std::string out_;
  std::string err_;
  std::optional<int> status_;
  bool is_let_go_ = false;
};

/// Runs a program with no input, and returns what it prints. Any status but 0 is a Failure that quotes its
/// errors.
std::string output_of(const std::vector<std::string>& argv, Duration timeout, int abandon = -1);

}  // namespace rt::launch
