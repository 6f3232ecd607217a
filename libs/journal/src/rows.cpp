#include "journal/rows.hpp"

#include "wire/convert.hpp"

namespace rt::journal {

control::ClusterRecord read(proto::ClusterRecord::Reader from) {
  return {wire::read(from.getClusterId()), from.getEpoch(), from.getLastJob(), from.getLastNode()};
}

void write(proto::ClusterRecord::Builder to, const control::ClusterRecord& cluster) {
  to.setClusterId(wire::text(cluster.cluster_id));
  to.setEpoch(cluster.epoch);
  to.setLastJob(cluster.last_job);
  to.setLastNode(cluster.last_node);
}

control::NodeInfo read(proto::NodeInfo::Reader from) {
  control::NodeInfo info{.key = wire::read(from.getKey()),
                         .name = wire::read(from.getName()),
                         .address = wire::read(from.getAddress()),
                         .resources = wire::read(from.getResources()),
                         .is_head = from.getIsHead()};
  for (auto label : from.getLabels())
    info.labels.push_back({wire::read(label.getKey()), wire::read(label.getValue())});
  std::ranges::sort(info.labels);
  return info;
}

void write(proto::NodeInfo::Builder to, const control::NodeInfo& info) {
  to.setKey(wire::text(info.key));
  to.setIsHead(info.is_head);
  to.setName(wire::text(info.name));
  to.setAddress(wire::text(info.address));
  wire::write(to.initResources(), info.resources);
  auto labels = to.initLabels(info.labels.size());
  for (size_t i = 0; i < info.labels.size(); ++i) {
    labels[i].setKey(wire::text(info.labels[i].key));
    labels[i].setValue(wire::text(info.labels[i].value));
  }
}

control::NodeRecord read(proto::NodeRecord::Reader from) {
  control::NodeRecord node{.owner = wire::read(from.getOwner()),
                           .info = read(from.getInfo()),
                           .alive = from.getAlive(),
                           .started_ms = from.getStartedMs(),
                           .ended_ms = from.getEndedMs(),
                           .cause_of_death = wire::read(from.getCauseOfDeath())};
  if (from.getDraining()) node.drain_within = std::chrono::milliseconds(from.getDrainWithinMs());
  return node;
}

void write(proto::NodeRecord::Builder to, const control::NodeRecord& node) {
  wire::write(to.initOwner(), node.owner);
  write(to.initInfo(), node.info);
  to.setAlive(node.alive);
  to.setStartedMs(node.started_ms);
  to.setDraining(node.drain_within.has_value());
  to.setDrainWithinMs(node.drain_within.value_or(0s) / 1ms);
  to.setEndedMs(node.ended_ms);
  to.setCauseOfDeath(wire::text(node.cause_of_death));
}

control::JobRecord read(proto::JobRecord::Reader from) {
  return {.id = JobId{from.getId()},
          .name = wire::read(from.getName()),
          .argv = wire::read(from.getArgv()),
          .library_hash = wire::read(from.getLibraryHash()),
          .library_bytes = from.getLibraryBytes(),
          .files_hash = wire::read(from.getFilesHash()),
          .files_bytes = from.getFilesBytes(),
          .owner = wire::read(from.getOwner()),
          .request_id = from.getRequestId(),
          .priority = from.getPriority(),
          .queued = from.getQueued(),
          .detached = from.getDetached(),
          .outcome = wire::read(from.getOutcome()),
          .tasks = wire::read(from.getTasks()),
          .started_ms = from.getStartedMs(),
          .ended_ms = from.getEndedMs(),
          .submission_id = wire::read(from.getSubmissionId()),
          .submission = wire::read(from.getSubmission()),
          .parent = JobId{from.getParent()},
          .last_output = std::string(wire::view(from.getLastOutput()))};
}

void write(proto::JobRecord::Builder to, const control::JobRecord& job) {
  to.setId(number(job.id));
  to.setName(wire::text(job.name));
  wire::write(to.initArgv(job.argv.size()), job.argv);
  to.setLibraryHash(wire::text(job.library_hash));
  to.setLibraryBytes(job.library_bytes);
  to.setFilesHash(wire::text(job.files_hash));
  to.setFilesBytes(job.files_bytes);
  wire::write(to.initOwner(), job.owner);
  to.setRequestId(job.request_id);
  to.setPriority(job.priority);
  to.setQueued(job.queued);
  to.setDetached(job.detached);
  wire::write(to.initOutcome(), job.outcome);
  wire::write(to.initTasks(), job.tasks);
  to.setStartedMs(job.started_ms);
  to.setEndedMs(job.ended_ms);
  to.setSubmissionId(wire::text(job.submission_id));
  to.setSubmission(wire::text(job.submission));
  to.setParent(number(job.parent));
  to.setLastOutput(wire::data(job.last_output));
}

control::NameRecord read(proto::NameRecord::Reader from) {
  return {wire::read(from.getName()), wire::read(from.getId()), wire::read(from.getClassName()),
          JobId{from.getJob()}};
}

void write(proto::NameRecord::Builder to, const control::NameRecord& name) {
  to.setName(wire::text(name.name));
  wire::write(to.initId(), name.id);
  to.setClassName(wire::text(name.class_name));
  to.setJob(number(name.job));
}

}  // namespace rt::journal
