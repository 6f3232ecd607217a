// Jobs as Ray's clients expect them.
#include <fmt/core.h>

#include "base/text.hpp"
#include "ray/ray.hpp"
#include "service/terminal_text.hpp"
#include "wire/convert.hpp"

namespace rt::dashboard {
namespace {

const char* status_of(JobReader job) {
  switch (wire::read(job.getOutcome()).state) {
    case JobState::running: return job.getQueued() ? "PENDING" : "RUNNING";
    case JobState::succeeded: return "SUCCEEDED";
    case JobState::failed: return "FAILED";
    case JobState::stopped: return "STOPPED";
  }
  return "FAILED";
}

std::string failure_of(JobReader job, const JobOutcome& outcome) {
  const std::string cause = outcome.message.empty()
                                ? fmt::format("The job exited with status {}.", outcome.exit_code)
                                : "The job failed: " + outcome.message;
  const std::string_view output = wire::view(job.getLastOutput());
  return output.empty() ? cause : fmt::format("{}\nIts last output was:\n{}", cause, output);
}

std::string message_of(JobReader job, const JobOutcome& outcome) {
  switch (outcome.state) {
    case JobState::running: return job.getQueued() ? "The job waits in the queue." : "The job is running.";
    case JobState::succeeded: return "The job succeeded.";
    case JobState::stopped: return "The job has ended: " + outcome.message;
    case JobState::failed: break;
  }
  return failure_of(job, outcome);
}

/// As a submission's stored details would be, for a job that came from `rt submit`.
Json details_of_plain(JobReader job) {
  std::vector<std::string> words = wire::read(job.getArgv());
  for (std::string& word : words) word = service::shell_word(word);
  return Json::object()
      .set("entrypoint", words.empty() ? wire::read(job.getName()) : join(words, " "))
      .set("metadata", Json::object().set("name", wire::read(job.getName())))
      .set("holds_resources", false)
      .set("runtime_env", Json::object());
}

Json describe(JobReader job, const Json& details) {
  const JobOutcome outcome = wire::read(job.getOutcome());
  const bool is_submission = job.getSubmissionId().size() > 0;
  const bool has_ended = outcome.state != JobState::running;
  const char* error_type =
      outcome.message.empty() ? "JOB_ENTRYPOINT_COMMAND_ERROR" : "JOB_SUPERVISOR_ACTOR_DIED";
  return Json::object()
      .set("type", is_submission ? "SUBMISSION" : "DRIVER")
      .set("job_id", std::to_string(job.getId()))
      .set("submission_id", is_submission ? Json(wire::read(job.getSubmissionId())) : Json())
      .set("driver_info", Json())
      .set("status", status_of(job))
      .set("entrypoint", details["entrypoint"])
      .set("message", message_of(job, outcome))
      .set("error_type", is_submission && outcome.state == JobState::failed ? Json(error_type) : Json())
      .set("start_time", job.getStartedMs())
      .set("end_time", has_ended ? Json(job.getEndedMs()) : Json())
      .set("metadata", details["metadata"])
      .set("runtime_env", details["runtime_env"])
      .set("driver_agent_http_address", Json())
      .set("driver_node_id", std::to_string(job.getOwner().getNode()))
      .set("driver_exit_code", has_ended ? Json(outcome.exit_code) : Json());
}

/// To rt, a job whose entrypoint's actor has no place yet is running. To Ray's clients it is pending.
void mark_if_pending(Json& job, const Json& actors) {
  std::string message = "The entrypoint has not started";
  for (const Json& actor : actors.items()) {
    if (actor["class"].text() != shell_class ||
        std::to_string(actor["job"].integer()) != job["job_id"].text())
      continue;
    if (actor["state"].text() == "alive" || actor["state"].text() == "dead") return;
    if (!actor["detail"].text().empty()) message += ": " + actor["detail"].text();
  }
  job.set("status", "PENDING").set("message", message);
}

}  // namespace

kj::Promise<Json> describe_jobs(routes::Routes& cluster, const std::vector<JobReader>& jobs) {
  Json::Array described;
  std::vector<size_t> doubtful;
  for (const JobReader job : jobs) {
    const Json details = job.getSubmissionId().size() > 0 ? Json::parse(wire::read(job.getSubmission()))
                                                          : details_of_plain(job);
    described.push_back(describe(job, details));
    if (details["holds_resources"].boolean() && described.back()["status"].text() == "RUNNING")
      doubtful.push_back(described.size() - 1);
  }
  if (doubtful.empty()) return Json(std::move(described));
  return cluster.handle({"GET", {"api", "rt", "actors"}, {{"name", shell_class}}})
      .then([described = std::move(described), doubtful](const routes::Response& listed) mutable {
        if (listed.status == 200 && !listed.headers.contains(routes::silent_nodes_header)) {
          const Json actors = Json::parse(listed.body);
          for (const size_t index : doubtful) mark_if_pending(described[index], actors);
        }
        return Json(std::move(described));
      });
}

kj::Promise<Json> describe_all_jobs(routes::Routes& cluster) {
  auto ask = cluster.head().control().listJobsRequest();
  ask.setLimit(limits::listed_rows);
  return ask.send().then([&cluster](capnp::Response<proto::Control::ListJobsResults>&& reply) {
    std::vector<JobReader> jobs;
    for (const JobReader job : reply.getJobs()) jobs.push_back(job);
    return describe_jobs(cluster, jobs);
  });
}

}  // namespace rt::dashboard
