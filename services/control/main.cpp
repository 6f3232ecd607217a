// rt-control: the control store.
#include <fmt/core.h>

#include <future>

#include "base/log.hpp"
#include "control_server.hpp"
#include "service/launch.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::control {
namespace {

void serve(service::Launch& launch) {
  const service::Settings& settings = launch.settings();
  kj::AsyncIoContext io = kj::setupAsyncIo();
  // Opening the journal mostly waits for the disk, which leaves time to set up TLS.
  auto journal = std::async(std::launch::async, [&] {
    return settings.is_private ? journal::Journal::in_memory()
                               : journal::Journal::on_disk(launch.home().journal_folder());
  });
  wire::Identity identity(wire::read_token(launch.home().token_file()));
  RayletDirectory raylets(io.provider->getTimer());
  Store store(io, journal.get(), launch.home(), {.admitted_jobs = settings.max_running_jobs}, raylets);

  // The first answer comes once the new epoch is durable.
  kj::Promise<void> started = store.ask(Describe{}).then([&](const Answer& answer) {
    const auto& cluster = std::get<ClusterRecord>(answer);
    log_info(
        fmt::format("cluster {} is in epoch {}, at {}", cluster.cluster_id, cluster.epoch, settings.address));
    launch.report_ready();
    return service::when_readable(io.unixEventPort, launch.stop_fd());
  });
  kj::Promise<void> serving = wire::serve(io, identity, launch.take_listener(),
                                          control_server({io, identity, store, raylets, settings}));
  try {
    wire::await(started.exclusiveJoin(store.when_failed()).exclusiveJoin(store.tick_forever()), io.waitScope);
  } catch (const Failure& failure) {
    launch.fail(failure.what());
  }
  // All that was answered is durable, so there is nothing to wind down.
  std::_Exit(0);
}

}  // namespace
}  // namespace rt::control

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::control::serve); }
