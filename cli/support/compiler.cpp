#include "support/compiler.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/install.hpp"
#include "service/process.hpp"
#include "support/libtorch.hpp"

namespace rt::cli {
namespace {

/// CXX may be several words, as in "ccache g++".
std::vector<std::string> compiler() {
  const char* chosen = std::getenv("CXX");
  if (chosen != nullptr && ::access(chosen, X_OK) == 0) return {chosen};
  std::vector<std::string> words = split(chosen != nullptr ? chosen : "", ' ');
  std::erase(words, "");
  return words.empty() ? std::vector<std::string>{"g++"} : words;
}

pid_t start(const std::vector<std::string>& command) {
  try {
    return service::spawn({.argv = command, .descriptors = {{STDERR_FILENO, STDOUT_FILENO}}});
  } catch (const Failure& failure) {
    throw Failure(fmt::format("{}\n  install g++, or set CXX to a C++20 compiler", failure.what()));
  }
}

}  // namespace

bool is_source_file(const std::string& path) {
  constexpr std::array endings{".cpp", ".cc", ".cxx", ".c++", ".C"};
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); });
}

std::vector<std::string> compiler_command(const std::vector<std::string>& inputs, const std::string& output) {
  const service::Install install = service::Install::of_this_program();
  std::vector<std::string> command = compiler();
  const auto add = [&](const std::vector<std::string>& words) {
    command.insert(command.end(), words.begin(), words.end());
  };
  add({"-std=c++20", "-O2", "-g1", "-shared", "-fPIC", "-pthread", "-I" + install.include_folder()});
  // A missing function is better found by the linker than by the first worker.
  add({"-Wl,-z,defs"});
  // The archives of a sanitized build need the sanitizer's own library.
  if (constexpr std::string_view sanitizers = RT_SANITIZE; !sanitizers.empty())
    add({"-fsanitize=" RT_SANITIZE});
  add(inputs);
  if (std::ranges::any_of(inputs,
                          [](const auto& word) { return is_source_file(word) && includes_libtorch(word); }))
    add(libtorch_flags());
  // There is no rpath: a worker has loaded librt_api.so before it loads the job.
  add({"-o", output, "-L" + install.library_folder(), "-lrt_federated", "-lrt_tuning", "-lrt_bagging",
       "-lrt_boosting", "-lrt_learn", "-lrt_table", "-lrt_plain", "-lrt_api", "-ldl"});
  return command;
}

bool compile(const std::vector<std::string>& command, const std::string& source, const Interrupt& interrupt) {
  const pid_t pid = start(command);
  const Fd process = service::open_process(pid);
  std::array<pollfd, 2> watched{
      {{.fd = process.get(), .events = POLLIN}, {.fd = interrupt.fd(), .events = POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) < 0 && !interrupt.happened()) {
  }
  if (interrupt.happened()) {
    // Asked in this way, the compiler removes its temporary files.
    for (pid_t stage : service::descendants(pid)) ::kill(stage, SIGTERM);
    ::kill(pid, SIGTERM);
  }
  const int status = service::wait_for_child(pid);
  if (interrupt.happened()) return false;
  if (status != 0)
    throw Failure(fmt::format("cannot build {}: {} {}", source, command[0], service::describe_exit(status)));
  return true;
}

}  // namespace rt::cli
