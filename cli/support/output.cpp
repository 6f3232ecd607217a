#include "support/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <string>

#include "base/files.hpp"

namespace rt::cli {

void fail_to_print() {
  if (errno == EPIPE) throw OutputClosed();
  fail_with_errno("cannot write the output");
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail_to_print();
}

void print_to_stderr(std::string_view text) { write_all(STDERR_FILENO, text); }

void print_error(std::string_view message) {
  print_to_stderr("error: " + std::string(message) + (message.ends_with('\n') ? "" : "\n"));
}

}  // namespace rt::cli
