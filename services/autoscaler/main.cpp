// rt-autoscaler: asks Slurm or a script for nodes while work waits, and gives them back.
#include <future>

#include "autoscaler.hpp"
#include "base/log.hpp"
#include "launch/ledger.hpp"
#include "service/process.hpp"

namespace rt::autoscaler {
namespace {

constexpr Duration step_interval = 500ms;
constexpr Duration starting_step_interval = 50ms;

/// The nodes of an autoscaler that has crashed ended with it.
void return_leftovers(const service::Home& home, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    try {
      launch::return_machine(home, name);
    } catch (const Failure& failure) {
      log_warning(failure.what());
    }
  }
}

void serve(service::Launch& launch) {
  const service::Settings& settings = launch.settings();
  service::allow_many_files();
  const Setup setup{launch::AutoscalerSettings::read(settings.autoscaler),
                    launch.home(),
                    {service::Endpoint::parse(settings.address).port,
                     service::Endpoint::parse(settings.raylet_address).port}};
  const auto tidying =
      std::async(std::launch::async, return_leftovers, setup.home, launch::noted_machines(setup.home));
  ClusterView cluster(launch.home(), settings.address);
  Autoscaler autoscaler(setup, cluster);
  bool is_known = false;
  std::string last_complaint;
  do {
    try {
      // Until the head's node knows, it would call a job's first tasks unschedulable.
      if (autoscaler.step() && !std::exchange(is_known, true)) launch.report_ready();
      last_complaint.clear();
    } catch (const Failure& failure) {
      if (std::exchange(last_complaint, failure.what()) != failure.what()) log_warning(failure.what());
    }
  } while (!service::wait_readable(launch.stop_fd(),
                                   Clock::now() + (is_known ? step_interval : starting_step_interval)));
}

}  // namespace
}  // namespace rt::autoscaler

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::autoscaler::serve); }
