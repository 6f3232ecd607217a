#include "views.hpp"

#include "base/time.hpp"
#include "control/records.hpp"
#include "wire/convert.hpp"

namespace rt::routes {
namespace {

Json texts(capnp::List<capnp::Text>::Reader list) {
  Json::Array items;
  for (auto item : list) items.emplace_back(wire::read(item));
  return items;
}

Json& add_bundle(Json& object, proto::Bundle::Reader bundle) {
  Json custom = Json::object();
  for (auto item : bundle.getCustom()) custom.set(wire::read(item.getName()), to_units(item.getAmount()));
  return object.set("cpus", to_units(bundle.getCpus()))
      .set("gpus", to_units(bundle.getGpus()))
      .set("memory_bytes", bundle.getMemoryBytes())
      .set("resources", std::move(custom));
}

Json view(proto::Bundle::Reader bundle) {
  Json object = Json::object();
  return add_bundle(object, bundle);
}

Json view(proto::TaskCounts::Reader tasks) {
  return Json::object()
      .set("submitted", tasks.getSubmitted())
      .set("finished", tasks.getFinished())
      .set("failed", tasks.getFailed())
      .set("retried", tasks.getRetried());
}

Json view(proto::NodeStatus::Load::Reader load) {
  return Json::object()
      .set("busy_cpus", load.getBusyCpus())
      .set("memory_used_bytes", load.getMemoryUsedBytes())
      .set("memory_limit_bytes", load.getMemoryLimitBytes())
      .set("busy_gpus", load.getBusyGpus())
      .set("gpu_memory_used_bytes", load.getGpuMemoryUsedBytes())
      .set("gpu_memory_bytes", load.getGpuMemoryBytes());
}

const char* state_of(proto::NodeRecord::Reader node) {
  if (!node.getAlive()) return "dead";
  return node.getDraining() ? "draining" : "alive";
}

}  // namespace

Json view(proto::JobRecord::Reader job) {
  const JobOutcome outcome = wire::read(job.getOutcome());
  const bool running = outcome.state == JobState::running;
  const int64_t until_ms = running ? unix_time_ms() : job.getEndedMs();
  const double seconds = static_cast<double>(std::max<int64_t>(0, until_ms - job.getStartedMs())) / 1000;
  return Json::object()
      .set("id", job.getId())
      .set("name", wire::read(job.getName()))
      .set("state", job.getQueued() ? "queued" : name_of(outcome.state))
      .set("exit_code", running ? Json() : Json(outcome.exit_code))
      .set("message", outcome.message)
      .set("argv", texts(job.getArgv()))
      .set("node", job.getOwner().getNode())
      .set("priority", job.getPriority())
      .set("detached", job.getDetached())
      .set("submission_id", wire::read(job.getSubmissionId()))
      .set("started_ms", job.getStartedMs())
      .set("ended_ms", job.getEndedMs() == 0 ? Json() : Json(job.getEndedMs()))
      .set("seconds", until_ms == 0 ? Json() : Json(seconds))
      .set("tasks", running ? Json() : view(job.getTasks()))
      .set("library_sha256", wire::read(job.getLibraryHash()))
      .set("library_bytes", job.getLibraryBytes())
      .set("working_dir_bytes", job.getFilesBytes());
}

Json view(proto::NodeRecord::Reader node) {
  Json labels = Json::object();
  for (auto label : node.getInfo().getLabels())
    labels.set(wire::read(label.getKey()), wire::read(label.getValue()));
  const std::string cause = wire::read(node.getCauseOfDeath());
  Json object = Json::object();
  object.set("id", node.getOwner().getNode())
      .set("incarnation", node.getOwner().getIncarnation())
      .set("name", wire::read(node.getInfo().getName()))
      .set("address", wire::read(node.getInfo().getAddress()))
      .set("head", node.getInfo().getIsHead())
      .set("state", state_of(node))
      .set("cause", cause)
      .set("drained", cause == control::cause_drained);
  return add_bundle(object, node.getInfo().getResources()).set("labels", std::move(labels));
}

Json view(proto::NodeStatus::Reader status) {
  return Json::object()
      .set("total", view(status.getTotal()))
      .set("free", view(status.getFree()))
      .set("store", Json::object()
                        .set("used_bytes", status.getStoreUsedBytes())
                        .set("capacity_bytes", status.getStoreCapacityBytes())
                        .set("spilled_bytes", status.getSpilledBytes())
                        .set("sent_bytes", status.getSentBytes()))
      .set("system_cpus", to_units(status.getSystemCpus()))
      .set("overhead_cpus", to_units(status.getOverheadCpus()))
      .set("load", view(status.getLoad()))
      .set("workers", status.getWorkers())
      .set("pending", texts(status.getPendingDemand()));
}

}  // namespace rt::routes
