/// What the raylet does for its core.

#include <csignal>

#include "describe.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

/// A job's end waits this long for a node that is out of reach.
constexpr Duration farewell_time = 8s;

}  // namespace

void Host::run(const node::StartWorker& start) {
  require(prepared_jobs_.contains(start.job), "protocol",
          "{} starts a worker for job {}, which it has not prepared", owner(), number(start.job));
  world_.timeline.note("{} starts w{} for job {}", owner(), number(start.worker), number(start.job));
  auto fresh = std::make_unique<Process>(world_, *this, start.worker);
  // It may die before it reads its Assign.
  fresh->assignment = {.job = start.job, .is_driver = start.is_driver};
  processes_.emplace(start.worker, std::move(fresh));
  post(world_.random.percent(70) ? 10us : world_.random.between(1ms, 20ms), [this, id = start.worker] {
    Process* started = process(id);
    if (started == nullptr) return;
    tell([&](node::Node& node, Instant) { node.on_worker_started(id, static_cast<int>(started->pid)); });
    started->start();
  });
}

void Host::run(const node::SignalWorker& signal) {
  world_.timeline.note("{} signals w{}", owner(), number(signal.worker));
  const int code = 128 + (signal.with == node::SignalWorker::With::kill ? SIGKILL : SIGTERM);
  world_.timeline.after(world_.random.between(10us, 1ms), [this, id = signal.worker, code] {
    if (Process* victim = process(id)) victim->die(code);
  });
}

void Host::run(const node::Recall& recall) {
  Process* worker = process(recall.worker);
  if (worker == nullptr) return;
  const ipc::Ticket first = worker->recall(recall.end);
  world_.timeline.note("{} recalls tickets {} to {} from w{}", owner(), first, recall.end,
                       number(recall.worker));
  read_ring(*worker);
  tell([&](node::Node& node, Instant now) { node.on_recalled(now, recall, first); });
}

void Host::run(node::AskControl& ask) {
  const std::string asked = ipc::to_bytes(ask.question);
  world_.timeline.witness(asked);
  if (world_.eavesdrop) world_.eavesdrop(*this, Channel::question, WorkerId{}, asked);
  const bool is_routine = std::holds_alternative<control::talk::Heartbeat>(ask.question);
  if (world_.timeline.prints() && !is_routine)
    world_.timeline.note("{} asks {}", owner(), describe(ask.question));
  auto on_answer = [this, ticket = ask.ticket, is_routine](const control::Answer& reply) {
    const auto* answer = std::get_if<control::talk::Answer>(&reply);
    require(answer != nullptr, "control", "a node's question got no proper answer");
    const std::string bytes = ipc::to_bytes(*answer);
    world_.timeline.witness(bytes);
    if (world_.eavesdrop) world_.eavesdrop(*this, Channel::answer, WorkerId{}, bytes);
    if (world_.timeline.prints() && !is_routine)
      world_.timeline.note("{} hears {}", owner(), describe(*answer));
    tell([&](node::Node& node, Instant now) {
      node.on_control_answer(now, ticket, ipc::from_bytes<control::talk::Answer>(bytes));
    });
  };
  control_line_.ask_once(control::NodeAsks{owner(), ipc::from_bytes<control::talk::Question>(asked)},
                         on_answer);
}

void Host::run(node::SendFrame& frame) {
  world_.timeline.witness(frame.bytes);
  // A copy, so that frames on their way do not count as the node's memory.
  world_.network.send(*this, frame);
}

void Host::run(const node::DropLink& drop) {
  world_.timeline.note("{} drops its link to {}", owner(), drop.peer);
  world_.network.drop(*this, drop.peer);
}

void Host::run(const node::PrepareJob& prepare) {
  world_.timeline.note("{} prepares job {}", owner(), number(prepare.job));
  prepared_jobs_.insert(prepare.job);
  if (prepare.is_detached) {
    detached_jobs_.insert(prepare.job);
    world_.oracle.on_job_started(prepare.job, owner());
  }
  post(world_.random.percent(80) ? 100us : world_.random.between(1ms, 200ms), [this, job = prepare.job] {
    tell([&](node::Node& node, Instant now) { node.on_job_prepared(now, job, {.library = "job.so"}); });
  });
}

void Host::run(const node::Notice& notice) {
  world_.timeline.note("{} tells job {}: {}", owner(), number(notice.job), notice.text);
}

void Host::run(const node::JobEnded& ended) {
  world_.timeline.note("{} ends job {}: {} {}", owner(), number(ended.job), name_of(ended.outcome.state),
                       ended.outcome.message);
  const bool is_detached = detached_jobs_.erase(ended.job) > 0;
  require(is_detached || home_jobs_.erase(ended.job) > 0, "jobs", "{} ends job {}, which it does not run",
          owner(), number(ended.job));
  require(is_detached || world_.oracle.is_over(ended.job), "jobs", "job {} ends for no reason",
          number(ended.job));
  const bool has_given_up = now() - world_.oracle.on_job_over(ended.job) >= farewell_time;
  prepared_jobs_.erase(ended.job);
  for (const auto& [other, host] : world_.hosts) {
    if (world_.oracle.is_gone(other) || world_.oracle.is_gone(owner()) || has_given_up) continue;
    for (const Process* process : host->processes()) {
      require(process->assignment.job != ended.job, "jobs", "job {} has ended, but w{} still runs on {}",
              number(ended.job), number(process->id), other);
    }
  }
  control_line_.ask_until_answered(control::FinishJob{ended.job, ended.outcome, ended.counts},
                                   [](const control::Answer&) {});
}

void Host::run(const node::JobLeft& left) {
  world_.timeline.note("{} is left by job {}", owner(), number(left.job));
  prepared_jobs_.erase(left.job);
}

/// The disk touches the block at the last moment, which shows up a node that reuses it too early.
void Host::run(const node::Spill& spill) {
  post(world_.random.between({}, world_.scenario.disk_latency), [this, spill] {
    const bool is_full = now() < world_.machines[machine_].disk_full_until;
    world_.timeline.note("{} {} file {}", owner(), is_full ? "has no room for" : "has written", spill.file);
    if (is_full) {
      world_.oracle.on_shortage(FaultKind::out_of_disk);
    } else {
      files_[spill.file] = as_text(read(spill.block.offset, spill.block.size));
    }
    tell([&](node::Node& node, Instant now) {
      node.on_disk_done(now, spill.file, is_full ? "No space left" : "");
    });
  });
}

void Host::run(const node::Restore& restore) {
  const auto file = files_.find(restore.file);
  require(file != files_.end() && file->second.size() == restore.block.size, "spill",
          "{} reads file {}, which is missing or has another size", owner(), restore.file);
  post(world_.random.between({}, world_.scenario.disk_latency), [this, restore, bytes = file->second] {
    world_.timeline.note("{} has read file {}", owner(), restore.file);
    write(restore.block.offset, as_bytes(bytes));
    tell([&](node::Node& node, Instant now) { node.on_disk_done(now, restore.file, ""); });
  });
}

void Host::run(const node::DeleteSpill& erase) { files_.erase(erase.file); }

void Host::run(const node::Exit& exit) {
  world_.timeline.note("{} exits: {}", owner(), exit.reason);
  require(world_.oracle.is_gone(owner()), "fencing", "{} exits though it is alive: {}", owner(), exit.reason);
  require(!exit.has_drained || is_draining_, "fencing", "{} has drained unasked", owner());
  crash(world_.random.between(10ms, 2s));
}

}  // namespace rt::sim
