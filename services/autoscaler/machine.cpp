#include "machine.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "launch/ledger.hpp"
#include "provider.hpp"
#include "service/process.hpp"

namespace rt::autoscaler {

using State = control::Lease::State;

Machine::Machine(const Setup& setup, const std::string& name)
    : setup_(setup), progress_{{name}}, thread_([this, name] { live(name); }) {}

Machine::~Machine() {
  call_off();
  write_all(destruction_.write.get(), "x");
  thread_.join();
}

Machine::Progress Machine::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Machine::mark_leaving() {
  const std::lock_guard lock(mutex_);
  progress_.lease.state = State::leaving;
}

void Machine::call_off() {
  mark_leaving();
  if (!std::exchange(is_called_off_, true)) write_all(abandon_.write.get(), "x");
}

void Machine::serve(const std::string& name) {
  const launch::AutoscalerSettings& settings = setup_.settings;
  launch::note_machine(setup_.home, name, settings.script);
  const launch::FleetOptions options{
      .token = read_file(setup_.home.token_file()),
      .node_port = settings.node_port,
      .interfaces = settings.interfaces,
      .agent = {settings.may_copy, [](const std::string& line) { log_info(line); }, abandon_.read.get()}};
  const Grant grant = acquire(settings, name, options.agent);
  const Instant granted_at = Clock::now();
  service::NodeSettings node = settings.node;
  node.name = name;
  launch::enlist(*grant.agent, node, setup_.head_ports, options, {settings.start_timeout});
  {
    const std::lock_guard lock(mutex_);
    progress_.lease = {name, std::max(progress_.lease.state, State::joined), granted_at, grant.ends_at};
  }
  log_info(name + " has joined");
  log_info(fmt::format("{}: {}", name, grant.agent->await_end(never)));
}

void Machine::give_back(const std::string& name) {
  Duration pause = 500ms;
  do {
    try {
      launch::return_machine(setup_.home, name);
      return log_info(name + " is given back");
    } catch (const Failure& error) {
      const std::lock_guard lock(mutex_);
      if (std::exchange(progress_.return_failure, error.what()) != error.what()) log_warning(error.what());
    }
    pause = std::min<Duration>(2 * pause, 1min);
  } while (!service::wait_readable(destruction_.read.get(), Clock::now() + pause));
}

void Machine::live(const std::string& name) {
  std::string failure;
  try {
    serve(name);
  } catch (const launch::Abandoned&) {
    log_info(name + " is called off");
  } catch (const std::exception& error) {
    failure = error.what();
    log_warning(fmt::format("{}: {}", name, failure));
  }
  mark_leaving();
  give_back(name);
  const std::lock_guard lock(mutex_);
  progress_.failure = failure;
  progress_.is_over = true;
}

}  // namespace rt::autoscaler
