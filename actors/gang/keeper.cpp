#include "keeper.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <random>
#include <rt/api/context.hpp>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "service/pipes.hpp"
#include "service/process.hpp"

namespace rt::gang {
namespace {

/// Below the ports that the kernel hands to outgoing connections.
constexpr int first_port = 20'000;
constexpr int last_port = 29'999;
constexpr int port_tries = 100;
constexpr int signal_status = 128;
constexpr int cannot_run_status = 126;
constexpr int not_found_status = 127;
/// As much as a pipe can hold.
constexpr size_t most_at_exit_bytes = limits::mib;
constexpr size_t most_at_once_bytes = 64 * limits::kib;

Exit failure_to_start(int rank, const std::string& program, const std::string& folder, int error) {
  std::string cause = fmt::format("could not start: cannot run `{}`: {}", program, std::strerror(error));
  const char* path = std::getenv("PATH");
  if (error == ENOENT && program.find('/') == std::string::npos) {
    cause += fmt::format(
        "\n  its PATH there is {}\n  give the program's whole path, or pass yours on with --env PATH",
        path != nullptr ? path : "unset");
  } else if (error == ENOENT) {
    cause += fmt::format(
        "\n  it starts in {}; the program, and the interpreter on its first line, must be on each host\n"
        "  --working-dir . sends this folder along",
        folder);
  } else if (error == ENOEXEC) {
    cause += "\n  a script needs a first line such as #!/bin/sh";
  }
  return {rank, error == ENOENT ? not_found_status : cannot_run_status, cause, false};
}

void read_some(Fd& pipe, size_t most, Output output, News& news) {
  service::read_waiting(pipe, most, output.text);
  if (!output.text.empty()) news.output.push_back(std::move(output));
}

Exit exit_of(int rank, pid_t pid) {
  siginfo_t info{};
  ::waitid(P_PID, pid, &info, WEXITED | WNOWAIT);
  const bool has_exited = info.si_code == CLD_EXITED;
  return {rank, has_exited ? info.si_status : signal_status + info.si_status,
          service::describe_exit(has_exited ? W_EXITCODE(info.si_status, 0) : info.si_status)};
}

}  // namespace

RankKeeper::~RankKeeper() { signal(SIGKILL); }

Whereabouts RankKeeper::whereabouts() const { return {context().node, context().gpu_ids}; }

Opened RankKeeper::open(int port, const std::vector<std::string>& interfaces, const std::string& toward) {
  Opened opened{{.name = context().node, .greeting = network::new_greeting()}};
  std::random_device random;
  for (int tries = port != 0 ? 1 : port_tries; tries > 0 && !greeter_; --tries) {
    try {
      opened.site.presence = network::own_presence(interfaces, toward);
      const auto chosen = static_cast<uint16_t>(
          port != 0 ? port : std::uniform_int_distribution(first_port, last_port)(random));
      opened.site.ports = {
          greeter_
              .emplace(service::Endpoint{service::all_hosts, chosen}, opened.site.greeting, "--master-port")
              .port()};
    } catch (const Failure& failure) {
      if (tries == 1) opened.error = failure.what();
    }
  }
  return opened;
}

std::vector<network::Reach> RankKeeper::probe(const std::vector<network::Target>& targets,
                                              Duration timeout) const {
  return network::probe(targets, timeout);
}

int RankKeeper::host_meeting(const std::string& address) {
  greeter_.reset();
  return rendezvous_.emplace(address).port();
}

std::string RankKeeper::start(int first_rank, const std::vector<std::string>& command,
                              const std::vector<Variables>& variables, const Folders& folders) {
  greeter_.reset();
  constexpr size_t many = 200;
  if (variables.size() > many) service::allow_many_files();
  std::string directory;
  try {
    directory = enter_workplace(folders);
  } catch (const Failure& failure) {
    for (int i = 0; i < std::ssize(variables); ++i)
      failed_starts_.push_back(
          {first_rank + i, cannot_run_status, fmt::format("could not start: {}", failure.what()), false});
    return "";
  }
  const Fd nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  int rank = first_rank;
  for (Variables own : variables) {
    own.set["PWD"] = directory;
    if (std::getenv("SLURM_JOB_ID") != nullptr) own.set.merge(own.under_slurm);
    Pipe out;
    Pipe err;
    try {
      const pid_t pid = service::spawn({command,
                                        service::environment_with(own.set, own.defaults),
                                        directory,
                                        {{nothing.get(), STDIN_FILENO},
                                         {out.write.get(), STDOUT_FILENO},
                                         {err.write.get(), STDERR_FILENO}},
                                        service::SpawnOptions::Group::own});
      children_.push_back({rank, pid, service::open_process(pid),
                           service::without_blocking(std::move(out.read)),
                           service::without_blocking(std::move(err.read))});
    } catch (const Failure&) {
      failed_starts_.push_back(failure_to_start(rank, command[0], directory, errno));
    }
    ++rank;
  }
  return directory;
}

News RankKeeper::news() {
  News news{.exits = std::exchange(failed_starts_, {})};
  while (news.output.empty() && news.exits.empty()) {
    std::vector<pollfd> watched;
    for (const Child& child : children_) {
      for (const Fd* each : {&child.process, &child.out, &child.err})
        watched.push_back({each->get(), POLLIN});
    }
    ::poll(watched.data(), watched.size(), -1);
    for (size_t i = 0; i < children_.size(); ++i) {
      Child& child = children_[i];
      const bool has_ended = watched[3 * i].revents != 0;
      const size_t most = has_ended ? most_at_exit_bytes : most_at_once_bytes;
      if (has_ended || watched[3 * i + 1].revents != 0) read_some(child.out, most, {child.rank, false}, news);
      if (has_ended || watched[3 * i + 2].revents != 0) read_some(child.err, most, {child.rank, true}, news);
      if (!has_ended) continue;
      news.exits.push_back(exit_of(child.rank, child.pid));
      child.process = {};
    }
  }
  return news;
}

void RankKeeper::signal(int signal) {
  for (const Child& child : children_) ::kill(-child.pid, signal);
}

}  // namespace rt::gang
