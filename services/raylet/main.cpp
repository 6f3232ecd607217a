/// rt-raylet: the one authority on its node.

#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/log.hpp"
#include "hot_loop.hpp"
#include "server.hpp"
#include "service/install.hpp"
#include "service/launch.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::raylet {
namespace {

/// Call it before any thread starts, since threads inherit the affinity.
void prepare_process(const machine::NodeResources& resources) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Each worker costs three descriptors here.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    constexpr rlim_t enough = 4 * limits::processes_per_node;
    files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, enough));
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  if (resources.system_cores.empty()) return;
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int core : resources.system_cores) CPU_SET(core, &mask);
  ::sched_setaffinity(0, sizeof mask, &mask);
}

node::Config config_of(const std::string& name, Owner owner, const machine::NodeResources& resources,
                       const service::NodeSettings& settings) {
  node::Config config{.owner = owner,
                      .name = name,
                      .total = resources.total,
                      .work_cores = resources.work_cores,
                      .may_pin = resources.may_pin,
                      .store_bytes = resources.store_bytes,
                      .submit_budget_bytes = settings.submit_budget_bytes,
                      .unschedulable_grace = settings.unschedulable_grace};
  for (const machine::Gpu& gpu : resources.gpus) config.gpus.push_back({gpu.id, gpu.memory_bytes});
  return config;
}

void describe_node(proto::NodeInfo::Builder info, const std::string& name, const std::string& address,
                   const machine::NodeResources& resources) {
  info.setName(wire::text(name));
  info.setAddress(wire::text(address));
  wire::write(info.initResources(), resources.total);
  auto labels = info.initLabels(resources.labels.size());
  for (size_t i = 0; i < resources.labels.size(); ++i) {
    labels[i].setKey(wire::text(resources.labels[i].first));
    labels[i].setValue(wire::text(resources.labels[i].second));
  }
}

void serve(service::Launch& launch) {
  const service::Settings& settings = launch.settings();
  const machine::Machine host = machine::detect();
  const machine::NodeResources resources = machine::node_resources(settings.node.flags, host);
  prepare_process(resources);

  kj::AsyncIoContext io = kj::setupAsyncIo();
  service::Mailbox mailbox(io.unixEventPort);
  Jobs* listener = nullptr;
  JobLogs logs(launch.home(), [&](JobId id) {
    mailbox.post([&listener, id] {
      if (const JobPtr job = listener->find(id)) job->announce_change();
    });
  });
  LogPump pump(logs);
  Engine engine(mailbox, pump, service::Install::of_this_program().service("worker"), resources.store_bytes);

  // Declared before the link, whose calls use it.
  std::optional<Jobs> jobs;
  wire::Identity identity(wire::read_token(launch.home().token_file()));
  kj::Own<wire::Link> link = wire::await(wire::connect(io, identity, settings.address), io.waitScope);
  auto control = link->peer().castAs<proto::Control>();

  // The server needs the node's id, which the registration gives in exchange for the server.
  auto server = kj::newPromiseAndFulfiller<proto::Raylet::Client>();
  auto request = control.registerNodeRequest();
  describe_node(request.initInfo(), host.host_name, settings.address, resources);
  request.setRaylet(kj::mv(server.promise));
  const auto registered =
      wire::await<capnp::Response<proto::Control::RegisterNodeResults>>(request.send(), io.waitScope);
  const Owner owner = wire::read(registered.getOwner());

  listener = &jobs.emplace(engine, logs, control, owner, launch.home().scratch_folder());
  pump.set_node(owner.node);
  engine.begin(config_of(host.host_name, owner, resources, settings.node), *jobs);
  server.fulfiller->fulfill(make_server(engine, *jobs, logs));
  log_info(
      fmt::format("node {}.{} has {}", number(owner.node), owner.incarnation, describe(resources.total)));
  launch.report_ready();

  kj::Promise<void> stopped = service::when_readable(io.unixEventPort, launch.stop_fd()).then([&] {
    return jobs->stop_all("the cluster was stopped");
  });
  kj::Promise<void> lost = link->when_lost().then([] { throw Failure("the control store has gone"); });
  run_hot_loop(engine, io, stopped.exclusiveJoin(kj::mv(lost)));
}

}  // namespace
}  // namespace rt::raylet

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::raylet::serve); }
