#include "support/head.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/failure.hpp"
#include "service/install.hpp"
#include "service/process.hpp"
#include "service/report.hpp"
#include "service/sockets.hpp"
#include "support/joined_home.hpp"

namespace rt::cli {

std::optional<service::ClusterInfo> find_head(const service::Home& home) {
  const char* address = std::getenv("RT_ADDRESS");
  if (address == nullptr || *address == '\0') return service::find_cluster(home);
  service::ClusterInfo named;
  try {
    named.address = service::Endpoint::parse(address).text();
  } catch (const Failure& failure) {
    throw Failure(std::string("cannot read RT_ADDRESS: ") + failure.what());
  }
  const std::optional<service::ClusterInfo> own = service::find_cluster(home);
  return own && own->address == named.address ? own : named;
}

service::ClusterInfo expect_head(const service::Home& home) {
  const std::optional<service::ClusterInfo> head = find_head(home);
  if (!head) {
    if (const std::optional<std::string> rejoin = command_to_rejoin(home)) {
      throw Failure(
          fmt::format("the node of {} had joined a cluster, and is no longer running\n"
                      "  join again with `{}`, or set RT_ADDRESS to reach the head without a node",
                      home.path(), *rejoin));
    }
    throw Failure(
        fmt::format("no cluster is running in {}\n  start one with `rt start --head`", home.path()));
  }
  return *head;
}

StartingHead::StartingHead(const service::Settings& settings, int input, int errors) {
  const Fd nothing = Fd::checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
  Pipe report;
  service::SpawnOptions options{.argv = service::to_arguments(settings),
                                .descriptors = {{input >= 0 ? input : nothing.get(), STDIN_FILENO},
                                                {nothing.get(), STDOUT_FILENO},
                                                {errors >= 0 ? errors : nothing.get(), STDERR_FILENO},
                                                {report.write.get(), service::report_descriptor}},
                                .group = service::SpawnOptions::Group::own_session};
  options.directory = "/";
  options.argv.insert(options.argv.begin(), service::Install::of_this_program().service("supervisor"));
  pid_ = service::spawn(options);
  report_ = std::move(report.read);
}

void StartingHead::wait_until_ready() {
  // The supervisor has a deadline of its own, and knows better what is late.
  const service::Report report = service::read_report(report_, Clock::now() + 2 * service::start_timeout);
  if (report.kind == service::Report::Kind::ready) return;
  if (report.kind == service::Report::Kind::late) ::kill(pid_, SIGKILL);
  const int status = service::wait_for_child(std::exchange(pid_, 0));
  if (report.kind == service::Report::Kind::failed) throw Failure(report.message);
  throw Failure("the head did not start: rt-supervisor " + service::describe_exit(status));
}

}  // namespace rt::cli
