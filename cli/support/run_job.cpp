#include "support/run_job.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "service/host.hpp"
#include "service/mailbox.hpp"
#include "service/process.hpp"
#include "service/sockets.hpp"
#include "service/working_dir.hpp"
#include "support/compiler.hpp"
#include "support/follow_job.hpp"
#include "support/joined_home.hpp"
#include "support/library_file.hpp"
#include "support/output.hpp"
#include "support/private_cluster.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::cli {
namespace {

/// It covers a large library on a slow disk, and global initialisers that take their time.
constexpr Duration max_time_to_accept = 5min;
/// A head that takes longer than this to accept a job is worth a word.
constexpr Duration quick_accept = 2s;

struct Payload {
  std::string library;
  /// The archive of the working folder, if there is one.
  std::string files;
};

/// Nothing if the build was interrupted.
std::optional<std::string> load_or_build(const std::string& path, const Interrupt& interrupt) {
  if (!is_source_file(path)) return read_library(path);
  expect_file(path);
  const service::ScratchFolder folder;
  const std::string library = folder.path() + "/job.so";
  if (!compile(compiler_command({path}, library), path, interrupt)) return std::nullopt;
  return read_library(library);
}

void describe_job(proto::JobSpec::Builder spec, const JobRequest& request, const Payload& payload) {
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::current_path(error);
  if (error) throw Failure("cannot find the current folder, where the job would start: " + error.message());
  const std::filesystem::path path = directory / request.path;
  std::vector<std::string> argv = request.arguments;
  argv.insert(argv.begin(), request.program.empty() ? request.path : request.program);
  const std::vector<std::string> environment = service::current_environment();

  spec.setName(wire::text(request.name.empty() ? path.filename().string() : request.name));
  spec.setLibrary(wire::data(payload.library));
  spec.setFiles(wire::data(payload.files));
  spec.setLibraryPath(wire::text(path.string()));
  wire::write(spec.initArgv(argv.size()), argv);
  spec.setDirectory(wire::text(directory.string()));
  wire::write(spec.initEnvironment(environment.size()), environment);
  wire::write(spec.initVariables(request.flags.variables.size()), request.flags.variables);
  spec.setSubmitterHost(wire::text(service::host_key()));
  spec.setPriority(request.flags.priority);
}

/// The submitter has a link of its own to the driver's raylet, so that the control store may come and go.
kj::Promise<std::string> find_raylet(kj::AsyncIoContext& io, wire::Identity& identity,
                                     const service::ClusterInfo& cluster) {
  if (!cluster.raylet_address.empty())
    return service::Endpoint::parse(cluster.raylet_address).for_dialling().text();
  return wire::connect(io, identity, cluster.address).then([&cluster](kj::Own<wire::Link> link) {
    auto found = link->peer().castAs<proto::Control>().getRayletRequest().send();
    return found
        .then([&cluster](auto&& reply) {
          return service::reachable_address(wire::read(reply.getAddress()), cluster.address);
        })
        .attach(kj::mv(link));
  });
}

int submit_and_follow(wire::Identity& identity, const service::ClusterInfo& cluster,
                      const JobRequest& request, const Payload& payload, const Interrupt& interrupt) {
  using Accepted = capnp::Response<proto::Raylet::SubmitResults>;
  kj::AsyncIoContext io = kj::setupAsyncIo();
  kj::Own<wire::Link> link;
  kj::Promise<Accepted> submitted =
      find_raylet(io, identity, cluster)
          .then([&](const std::string& address) {
            return wire::connect(io, identity, address, wire::default_connect_timeout, "the job's node");
          })
          .then([&](kj::Own<wire::Link> dialled) {
            link = kj::mv(dialled);
            auto call = link->peer().castAs<proto::Raylet>().submitRequest();
            describe_job(call.initSpec(), request, payload);
            return kj::Promise<Accepted>(call.send());
          });
  auto impatience = io.provider->getTimer()
                        .afterDelay(wire::to_kj(max_time_to_accept))
                        .exclusiveJoin(service::when_readable(io.unixEventPort, interrupt.fd()))
                        .then([]() -> kj::Promise<Accepted> {
                          return wire::refusal("the cluster did not take the job in " +
                                               format_duration(max_time_to_accept));
                        });
  bool is_waiting = true;
  // A joined node outlives its head, and holds the job until that is back.
  const auto remark =
      io.provider->getTimer()
          .afterDelay(wire::to_kj(quick_accept))
          .then([&] {
            if (cluster.node == NodeId{} || !is_waiting) return;
            print_to_stderr(fmt::format(
                "Waiting for the head at {} to take the job; check that it is running. Ctrl-C gives up.\n",
                cluster.address));
          })
          .eagerlyEvaluate(nullptr);
  const Accepted accepted = wire::await(submitted.exclusiveJoin(kj::mv(impatience)), io.waitScope);
  is_waiting = false;
  return follow_job(io, JobId{accepted.getJob()}, accepted.getAttachment(), request, interrupt);
}

int run_on_head(const service::Home& home, const service::ClusterInfo& cluster, const JobRequest& request,
                const Payload& payload, const Interrupt& interrupt) {
  wire::Identity identity(wire::read_token(home.token_file()));
  try {
    return submit_and_follow(identity, cluster, request, payload, interrupt);
  } catch (const wire::LinkLost&) {
    if (!find_head(home))
      throw Failure("the job has ended, since its " +
                    std::string(cluster.node == NodeId{} ? "cluster" : "node") + " has stopped");
    throw Failure("the job is lost: its raylet went away\n  the logs in " +
                  (cluster.raylet_address.empty() ? "the head's RT_HOME" : home.log_folder()) + " say why");
  }
}

int run_privately(const service::NodeSettings& node, const JobRequest& request, const Payload& payload,
                  const Interrupt& interrupt) {
  PrivateCluster cluster(node);
  wire::Identity identity(cluster.token());
  const service::ClusterInfo info = cluster.wait_until_ready();
  try {
    return submit_and_follow(identity, info, request, payload, interrupt);
  } catch (const wire::LinkLost&) {
    const std::string cause = cluster.stop_after_loss();
    throw Failure("the job is lost: " + (cause.empty() ? "its raylet went away" : cause));
  }
}

int with_payload(const JobRequest& request, const std::function<int(const Payload&, const Interrupt&)>& run) {
  const Interrupt interrupt;
  try {
    const std::string& folder = request.flags.working_dir;
    Payload payload{.files = folder.empty() ? "" : service::pack_folder(folder)};
    std::optional<std::string> library = load_or_build(request.path, interrupt);
    if (!library) return interrupt.exit_status();
    payload.library = std::move(*library);
    return run(payload, interrupt);
  } catch (const Failure&) {
    // Whatever broke on the way out, the user asked for the job to end, and dropping the link has ended it.
    if (interrupt.happened()) return interrupt.exit_status();
    throw;
  }
}

}  // namespace

int run_job(const JobRequest& request, const ClusterFlags& flags) {
  request.flags.check();
  const service::Home home = service::Home::from_environment();
  const std::optional<service::ClusterInfo> head = request.needs_own_cluster ? std::nullopt : find_head(home);
  if (head && !flags.given.empty()) {
    throw Failure(
        fmt::format("{} can only shape a private cluster, and this job would run on the one at {}\n"
                    "  give such flags to `rt start`, or stop that cluster first",
                    join_with_and(flags.given), head->address));
  }
  if (const auto rejoin = head || request.needs_own_cluster ? std::nullopt : command_to_rejoin(home)) {
    print_to_stderr(
        fmt::format("note: the node of {} is no longer running, so this job gets a private cluster\n"
                    "  to use the cluster that it had joined, run `{}`, or set RT_ADDRESS\n",
                    home.path(), *rejoin));
  }
  return with_payload(request, [&](const Payload& payload, const Interrupt& interrupt) {
    return head ? run_on_head(home, *head, request, payload, interrupt)
                : run_privately(flags.node, request, payload, interrupt);
  });
}

int run_job_at(const std::string& address, const wire::Token& token, const JobRequest& request) {
  return with_payload(request, [&](const Payload& payload, const Interrupt& interrupt) {
    wire::Identity identity(token);
    return submit_and_follow(identity, {address}, request, payload, interrupt);
  });
}

}  // namespace rt::cli
