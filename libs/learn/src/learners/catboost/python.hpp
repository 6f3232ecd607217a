// A Python child process. It reads its input from the file at descriptor 3, and talks on the socket at 4.
#pragma once

#include "files.hpp"

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn::learners {

using internal::Descriptor;

/// A file that goes when its last user does.
Descriptor file_in_memory();

class PythonChild {
 public:
  /// Runs `program -c script arguments...`. Throws `std::system_error` if it cannot start.
  PythonChild(const std::string& program, std::string_view script, std::vector<std::string> arguments,
              const Descriptor& input, int threads);
  PythonChild(const PythonChild&) = delete;
  PythonChild& operator=(const PythonChild&) = delete;
  /// Kills the child if it still runs.
  ~PythonChild();

  /// Fills `numbers`. False if the child has closed its end.
  bool receive(std::span<double> numbers);
  void send(std::span<const double> numbers);

  /// Waits for the child's end, and says what it was: the last line that it printed, or a signal. Throws
  /// `std::bad_alloc` for SIGKILL, which is how the kernel ends a process when memory runs out.
  std::string cause_of_end();

 private:
  int reap();

  Descriptor printed_ = file_in_memory();
  int socket_ = -1;
  pid_t pid_ = 0;
};

}  // namespace rt::learn::learners
