/// The command's standard output and error. Nothing is buffered.
#pragma once

#include <csignal>
#include <string_view>

#include "base/failure.hpp"

namespace rt::cli {

/// Whoever read the output has gone, as `head` does. The command ends without a word.
class OutputClosed : public Failure {
 public:
  static constexpr int status = 128 + SIGPIPE;
  OutputClosed() : Failure("the output was closed") {}
};

/// Throws OutputClosed, or a Failure if the disk is full.
void print(std::string_view text);
void print_to_stderr(std::string_view text);
/// Prints "error: MESSAGE" on standard error.
void print_error(std::string_view message);

/// Throws what `print` does, for a write that has set `errno`.
[[noreturn]] void fail_to_print();

}  // namespace rt::cli
