#include "control/core.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/failure.hpp"

namespace rt::control {
namespace {

constexpr int32_t lost_job_exit_code = 1;

template <class T>
void move_all(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

/// The history is for people to read, so a command line of megabytes is cut short.
std::vector<std::string> shortened(std::vector<std::string> argv, size_t budget_bytes) {
  for (size_t i = 0; i < argv.size(); ++i) {
    if (argv[i].size() >= budget_bytes) {
      argv[i] = argv[i].substr(0, budget_bytes) + "...";
      argv.resize(i + 1);
      break;
    }
    budget_bytes -= argv[i].size() + 1;
  }
  return argv;
}

}  // namespace

void Core::start(const Stored& stored, const std::string& fresh_id, Outbox& out) {
  cluster_ = stored.cluster;
  if (cluster_.cluster_id.empty()) cluster_.cluster_id = fresh_id;
  ++cluster_.epoch;
  next_.changes.emplace_back(cluster_);
  for (const NodeRecord& node : stored.nodes) {
    nodes_.load(node);
    if (node.alive) nodes_.mark_dead(node.owner.node, next_.changes);
  }
  for (const JobRecord& job : stored.jobs) jobs_.load(job);
  for (const JobRecord& job : stored.jobs) {
    if (!job.running()) continue;
    end_job(job.id, {JobState::failed, lost_job_exit_code, "the head went away while the job was running"},
            job.tasks, 0);
  }
  advance(out);
}

void Core::step(int64_t now_ms, Event event, Outbox& out) {
  if (Asked* asked = std::get_if<Asked>(&event)) {
    Answer answer = std::visit([&](auto& request) { return on_request(now_ms, request); }, asked->request);
    next_.replies.push_back({asked->ticket, std::move(answer)});
  } else if (const NodeLost* lost = std::get_if<NodeLost>(&event)) {
    on_node_lost(now_ms, lost->owner);
  } else {
    on_committed(out);
  }
  advance(out);
}

Answer Core::on_request(int64_t, Describe&) const { return cluster_; }

/// A node that comes back may do so before its old link is seen to close, so registering ends its former
/// life.
Answer Core::on_request(int64_t now_ms, RegisterNode& request) {
  if (request.info.name.empty() || request.info.name.size() > limits::name_bytes) {
    return Refused{fmt::format("a node needs a name of 1 to {} bytes", limits::name_bytes)};
  }
  Owner owner;
  if (const NodeRecord* known = nodes_.find(request.info.name)) {
    owner = known->owner;
    on_node_lost(now_ms, owner);
  } else if (nodes_.size() >= bounds_.nodes) {
    return Refused{fmt::format("the cluster already knows {} nodes, which is the limit", bounds_.nodes)};
  } else {
    owner.node = NodeId{++cluster_.last_node};
    next_.changes.emplace_back(cluster_);
  }
  ++owner.incarnation;
  nodes_.put({owner, std::move(request.info), true, now_ms}, next_.changes);
  return Registered{owner, cluster_};
}

Answer Core::on_request(int64_t, ListNodes&) const { return nodes_.all(); }

Answer Core::on_request(int64_t now_ms, AddJob& request) {
  if (!nodes_.is_alive(request.owner)) {
    return Refused{fmt::format("node {} is no longer a part of the cluster", number(request.owner.node))};
  }
  if (const JobRecord* earlier = jobs_.find_by_request(request.owner, request.request_id)) return *earlier;
  if (request.library.bytes.size() > limits::library_bytes) {
    return Refused{
        fmt::format("a job's library may have at most {} MiB", limits::library_bytes / limits::mib)};
  }
  if (jobs_.running_count() >= bounds_.running_jobs) {
    return Refused{fmt::format("{} jobs are running, which is the limit", bounds_.running_jobs)};
  }
  JobRecord job{.id = JobId{++cluster_.last_job},
                .name = request.name.substr(0, limits::name_bytes),
                .argv = shortened(std::move(request.argv), bounds_.argv_bytes),
                .library_hash = request.library.hash,
                .library_bytes = request.library.bytes.size(),
                .owner = request.owner,
                .request_id = request.request_id,
                .started_ms = now_ms};
  next_.changes.emplace_back(cluster_);
  jobs_.add(job, std::move(request.library), next_.changes);
  return job;
}

Answer Core::on_request(int64_t now_ms, FinishJob& request) {
  if (request.outcome.state == JobState::running) return Refused{"a job cannot end in the state `running`"};
  const JobRecord* job = jobs_.find(request.job);
  if (job != nullptr && job->running()) end_job(job->id, std::move(request.outcome), request.tasks, now_ms);
  return Nothing{};
}

Answer Core::on_request(int64_t, ListJobs& request) const { return jobs_.newest(request.limit); }

Answer Core::on_request(int64_t, GetJob& request) const {
  const JobRecord* job = jobs_.find(request.job);
  return job != nullptr ? Answer(*job) : Nothing{};
}

Answer Core::on_request(int64_t, DeleteJob& request) {
  const JobRecord* job = jobs_.find(request.job);
  if (job != nullptr && job->running()) {
    return Refused{
        fmt::format("job {0} is still running\n  stop it first, with `rt job stop {0}`", number(job->id))};
  }
  if (job != nullptr) forget(job->id);
  return Nothing{};
}

Answer Core::on_request(int64_t, ClaimName& request) {
  if (request.name.empty() || request.name.size() > limits::name_bytes) {
    return Refused{fmt::format("an actor's name needs 1 to {} bytes", limits::name_bytes)};
  }
  // Nothing would ever free a name that was claimed after its job or node had gone.
  const JobRecord* job = jobs_.find(request.holder.job);
  if (job == nullptr || !job->running() || !nodes_.is_alive(request.holder.actor.owner)) {
    return Refused{fmt::format("job {} is not running", number(request.holder.job))};
  }
  if (names_.size() >= bounds_.names && names_.find(request.name) == nullptr) {
    return Refused{fmt::format("{} actors have names, which is the limit", bounds_.names)};
  }
  return names_.claim(request.name, request.holder);
}

Answer Core::on_request(int64_t, ReleaseName& request) {
  names_.release(request.name, request.actor);
  return Nothing{};
}

Answer Core::on_request(int64_t, FindName& request) const {
  const NameHolder* holder = names_.find(request.name);
  return holder != nullptr ? Answer(*holder) : Nothing{};
}

void Core::on_node_lost(int64_t now_ms, Owner owner) {
  if (!nodes_.is_alive(owner)) return;
  nodes_.mark_dead(owner.node, next_.changes);
  names_.release_all_of(owner);
  const std::string message =
      fmt::format("the raylet of node {} went away while the job was running", number(owner.node));
  for (JobId job : jobs_.running_on(owner))
    end_job(job, {JobState::failed, lost_job_exit_code, message}, {}, now_ms);
}

void Core::on_committed(Outbox& out) {
  RT_ASSERT(in_flight_.has_value());
  move_all(in_flight_->replies, out.replies);
  move_all(in_flight_->forgotten, out.forgotten);
  in_flight_.reset();
}

void Core::end_job(JobId job, JobOutcome outcome, TaskCounts tasks, int64_t ended_ms) {
  outcome.message.resize(std::min(outcome.message.size(), limits::error_text_bytes));
  jobs_.finish(job, std::move(outcome), tasks, ended_ms, next_.changes);
  names_.release_all_of(job);
  trim_history(job);
}

void Core::forget(JobId job) {
  jobs_.erase(job, next_.changes);
  next_.forgotten.push_back(job);
}

void Core::trim_history(JobId just_ended) {
  while (jobs_.ended_count() > bounds_.ended_jobs || jobs_.library_bytes() > bounds_.stored_library_bytes) {
    const std::optional<JobId> oldest = jobs_.first_to_end();
    // Its submitter is still reading the log of the job that has just ended.
    if (!oldest || *oldest == just_ended) return;
    forget(*oldest);
  }
}

void Core::advance(Outbox& out) {
  if (next_.changes.empty()) {
    move_all(next_.replies, in_flight_ ? in_flight_->replies : out.replies);
  } else if (!in_flight_) {
    in_flight_ = std::exchange(next_, {});
    out.commit = std::move(in_flight_->changes);
  }
}

}  // namespace rt::control
