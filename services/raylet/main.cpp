/// rt-raylet: the one authority on its node.

#include <fmt/core.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/log.hpp"
#include "effects.hpp"
#include "hot_loop.hpp"
#include "join.hpp"
#include "server.hpp"
#include "service/launch.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::raylet {
namespace {

/// For each courtesy on the way out: telling the head, and letting submitters read the end of their jobs.
constexpr Duration farewell_time = 500ms;

/// A raylet that was killed has left its files there.
std::string empty_folder(const std::string& path) {
  service::remove_tree(path);
  if (::mkdir(path.c_str(), 0700) != 0) fail_with_errno("cannot make " + path);
  return path;
}

/// Call it before any thread starts, since threads inherit the affinity.
void prepare_process(const machine::NodeResources& resources) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // By default the buffers of each frame go back to the kernel, and faulting them in again halves a
  // transfer's speed.
  ::mallopt(M_MMAP_THRESHOLD, 4 * limits::mib);
  ::mallopt(M_TRIM_THRESHOLD, 12 * limits::mib);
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

node::Config config_of(const Membership& member, const machine::NodeResources& resources,
                       const service::NodeSettings& settings) {
  node::Config config{.owner = member.owner,
                      .cluster_id = member.cluster_id,
                      .name = member.name,
                      .address = member.address,
                      .total = resources.total,
                      .work_cores = resources.work_cores,
                      .may_pin = resources.may_pin,
                      .store_bytes = resources.store_bytes,
                      .may_spill = settings.may_spill,
                      .lineage_bytes = settings.lineage_bytes.value_or(resources.store_bytes / 4),
                      .submit_budget_bytes = settings.submit_budget_bytes,
                      .unschedulable_grace = settings.unschedulable_grace,
                      .max_blocked_workers = settings.max_blocked_workers};
  for (const auto& [key, value] : resources.labels) config.labels.push_back({key, value});
  for (const machine::Gpu& gpu : resources.gpus) config.gpus.push_back({gpu.id, gpu.memory_bytes});
  return config;
}

/// The parts, each after those that it uses.
class Raylet {
 public:
  Raylet(service::Launch& launch, const machine::NodeResources& resources)
      : launch_(launch),
        settings_(launch.settings()),
        resources_(resources),
        logs_(launch.home(), [this](JobId job) { mailbox_.post([this, job] { on_output(job); }); }),
        engine_(mailbox_, pump_, settings_, resources.store_bytes),
        token_(wire::read_token(settings_.token_file.empty() ? launch.home().token_file()
                                                             : settings_.token_file)),
        control_(io_, identity_, settings_.address, engine_, deputy_),
        peers_(io_, identity_, engine_, [this] { return control_.head(); }),
        cache_(empty_folder(launch.home().scratch_folder() + "/cache"), engine_.staff(),
               [this](const std::string& hash, auto then) { control_.fetch(hash, std::move(then)); }),
        sites_(engine_, cache_, empty_folder(launch.home().scratch_folder() + "/jobs"), launch.home()) {}
  /// Links, and the calls that they leave behind, carry submitters' holds on their jobs, so they go first.
  ~Raylet() {
    control_.close();
    serving_ = nullptr;
    io_.waitScope.cancelAllDetached();
  }

  /// False if it was asked to stop first.
  bool join_cluster(const std::string& host_name) {
    auto opening = kj::newPromiseAndFulfiller<void>();
    Applicant applicant{
        settings_, resources_, host_name,
        make_server({engine_, jobs_, logs_, clerk_, publications_, samples_}, kj::mv(opening.promise))};
    serving_ = wire::serve(io_, identity_, launch_.take_listener(), applicant.raylet,
                           [this](std::string_view frame) { return on_frame(frame); });
    auto on_joined = [&](Membership member) {
      pump_.set_node(member.owner.node);
      engine_.begin(config_of(member, resources_, settings_.node), effects_);
      control_.begin(std::move(member), applicant.raylet);
      samples_.begin();
      opening.fulfiller->fulfill();
      has_joined_ = true;
      joined_.raise();
      return true;
    };
    // It ends the process at once: winding down would wait for a name lookup that has hung.
    auto on_failure = [this](kj::Exception&& error) -> bool { launch_.fail(wire::message_of(error)); };
    return join(io_, identity_, applicant)
        .then(kj::mv(on_joined), kj::mv(on_failure))
        .exclusiveJoin(when_asked_to_stop().then([] { return false; }))
        .wait(io_.waitScope);
  }

  void run() {
    const Owner owner = control_.owner();
    log_info(
        fmt::format("node {}.{} has {}", number(owner.node), owner.incarnation, describe(resources_.total)));
    launch_.report_ready(std::to_string(number(owner.node)));
    run_hot_loop(engine_, io_, when_asked_to_stop().then([this] {
      return jobs_.stop_all(settings_.joins ? "its node was stopped" : "the cluster was stopped");
    }));
    if (const std::optional<node::Exit>& exit = engine_.exit()) {
      const std::string reason =
          exit->has_drained ? "its node has drained" : "its node was fenced: " + exit->reason;
      exit->has_drained ? log_info("this node has drained")
                        : log_warning("this node was fenced: " + exit->reason);
      jobs_.abandon_all(reason);
      launch_.set_exit_status(exit->has_drained ? service::drained_status : service::fenced_status);
    } else if (settings_.joins) {
      engine_.halt({.reason = "it was stopped"});
      wait_briefly(control_.leave());
    }
    wait_briefly(jobs_.when_submitters_have_left());
  }

 private:
  kj::Promise<void> when_asked_to_stop() {
    return service::when_readable(io_.unixEventPort, launch_.stop_fd());
  }
  void wait_briefly(kj::Promise<void> promise) {
    wire::await(promise.exclusiveJoin(control_.after(farewell_time)), io_.waitScope);
  }

  kj::Promise<void> on_frame(std::string_view frame) {
    if (!has_joined_) return joined_.next().then([this, frame] { return on_frame(frame); });
    return engine_.on_frame(frame) ? kj::Promise<void>(kj::READY_NOW)
                                   : wire::refusal("it sent a frame that cannot be read");
  }

  void on_output(JobId job) {
    if (const JobPtr running = jobs_.find(job)) return running->changed.raise();
    std::string records = logs_.take_outbound(job);
    if (records.empty()) return;
    engine_.tell([&](node::Node& node, Instant now) { node.on_output(now, job, std::move(records)); });
  }

  service::Launch& launch_;
  const service::Settings& settings_;
  const machine::NodeResources& resources_;
  kj::AsyncIoContext io_ = kj::setupAsyncIo();
  service::Mailbox mailbox_{io_.unixEventPort};
  JobLogs logs_;
  LogPump pump_{logs_};
  Engine engine_;
  wire::Token token_;
  wire::Identity identity_{token_};
  Deputy deputy_{token_};
  ControlLink control_;
  Peers peers_;
  FileCache cache_;
  JobSites sites_;
  Jobs jobs_{engine_, logs_, cache_, control_};
  Clerk clerk_{mailbox_};
  Publications publications_{launch_.home(), clerk_, jobs_, control_};
  Samples samples_{engine_, clerk_, control_, resources_};
  Effects effects_{control_, peers_, jobs_, sites_, logs_, publications_, samples_};
  bool has_joined_ = false;
  Signal joined_;
  kj::Promise<void> serving_ = nullptr;
};

void serve(service::Launch& launch) {
  const machine::Machine host = machine::detect();
  const machine::NodeResources resources = machine::node_resources(launch.settings().node.flags, host);
  prepare_process(resources);
  Raylet raylet(launch, resources);
  if (raylet.join_cluster(host.host_name)) raylet.run();
}

}  // namespace
}  // namespace rt::raylet

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::raylet::serve); }
