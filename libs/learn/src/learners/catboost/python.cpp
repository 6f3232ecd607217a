#include "learners/catboost/python.hpp"

#include "messages.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace rt::learn::learners {
namespace {

/// With -c, Python would import from the current folder first, where the user may keep a catboost.py.
constexpr std::string_view prelude = "import sys; sys.path = [folder for folder in sys.path if folder]\n";

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// `descriptors` become the child's 1 to 4. Returns an errno, or 0.
int spawn(pid_t& pid, std::vector<std::string> command, const std::array<int, 4>& descriptors, int threads) {
  std::vector<std::string> variables{"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=" + std::to_string(threads)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("OPENBLAS_NUM_THREADS=") && !text.starts_with("OMP_NUM_THREADS="))
      variables.emplace_back(text);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // By way of higher numbers, since one of them may have the number that another is to get.
  const int spare = std::max(std::ranges::max(descriptors), 4) + 1;
  for (int i = 0; i < 4; ++i) posix_spawn_file_actions_adddup2(&actions, descriptors[i], spare + i);
  for (int i = 0; i < 4; ++i) posix_spawn_file_actions_adddup2(&actions, spare + i, 1 + i);
  posix_spawn_file_actions_addclosefrom_np(&actions, 5);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int error = posix_spawnp(&pid, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Descriptor file_in_memory() { return Descriptor(memfd_create("rt-python", MFD_CLOEXEC)); }

PythonChild::PythonChild(const std::string& program, std::string_view script,
                         std::vector<std::string> arguments, const Descriptor& input, int threads) {
  std::array<int, 2> ends{};
  internal::check_call(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  const Descriptor theirs(ends[1]);
  arguments.insert(arguments.begin(), {program, "-c", cat({prelude, script})});
  const int error =
      spawn(pid_, std::move(arguments), {printed_.get(), printed_.get(), input.get(), ends[1]}, threads);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), program);
  }
  socket_ = ends[0];
}

PythonChild::~PythonChild() {
  close(socket_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  reap();
}

bool PythonChild::receive(std::span<double> numbers) {
  for (std::span<std::byte> rest = std::as_writable_bytes(numbers); !rest.empty();) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket_, rest.data(), rest.size(), 0));
    if (received <= 0) return false;
    rest = rest.subspan(received);
  }
  return true;
}

void PythonChild::send(std::span<const double> numbers) {
  // If the child is gone, the next `receive` says so.
  TEMP_FAILURE_RETRY(::send(socket_, numbers.data(), numbers.size_bytes(), MSG_NOSIGNAL));
}

int PythonChild::reap() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  return status;
}

std::string PythonChild::cause_of_end() {
  const int status = reap();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) throw std::bad_alloc();
  if (WIFSIGNALED(status)) return cat({"its process ended with signal ", std::to_string(WTERMSIG(status))});
  constexpr off_t tail_bytes = 1000;
  std::string tail(tail_bytes, '\0');
  const off_t start = std::max<off_t>(lseek(printed_.get(), 0, SEEK_END) - tail_bytes, 0);
  tail.resize(std::max<ssize_t>(pread(printed_.get(), tail.data(), tail.size(), start), 0));
  tail.resize(tail.find_last_not_of(" \n") + 1);
  if (tail.empty()) return cat({"its process ended with status ", std::to_string(WEXITSTATUS(status))});
  return tail.substr(tail.rfind('\n') + 1);
}

}  // namespace rt::learn::learners
