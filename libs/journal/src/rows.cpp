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
  control::NodeInfo info{wire::read(from.getName()), wire::read(from.getAddress()),
                         wire::read(from.getResources())};
  for (auto label : from.getLabels())
    info.labels.emplace_back(wire::read(label.getKey()), wire::read(label.getValue()));
  return info;
}

void write(proto::NodeInfo::Builder to, const control::NodeInfo& info) {
  to.setName(wire::text(info.name));
  to.setAddress(wire::text(info.address));
  wire::write(to.initResources(), info.resources);
  auto labels = to.initLabels(info.labels.size());
  for (size_t i = 0; i < info.labels.size(); ++i) {
    labels[i].setKey(wire::text(info.labels[i].first));
    labels[i].setValue(wire::text(info.labels[i].second));
  }
}

control::NodeRecord read(proto::NodeRecord::Reader from) {
  return {wire::read(from.getOwner()), read(from.getInfo()), from.getAlive(), from.getStartedMs()};
}

void write(proto::NodeRecord::Builder to, const control::NodeRecord& node) {
  wire::write(to.initOwner(), node.owner);
  write(to.initInfo(), node.info);
  to.setAlive(node.alive);
  to.setStartedMs(node.started_ms);
}

control::JobRecord read(proto::JobRecord::Reader from) {
  return {.id = JobId{from.getId()},
          .name = wire::read(from.getName()),
          .argv = wire::read(from.getArgv()),
          .library_hash = wire::read(from.getLibraryHash()),
          .library_bytes = from.getLibraryBytes(),
          .owner = wire::read(from.getOwner()),
          .request_id = from.getRequestId(),
          .outcome = wire::read(from.getOutcome()),
          .tasks = wire::read(from.getTasks()),
          .started_ms = from.getStartedMs(),
          .ended_ms = from.getEndedMs()};
}

void write(proto::JobRecord::Builder to, const control::JobRecord& job) {
  to.setId(number(job.id));
  to.setName(wire::text(job.name));
  wire::write(to.initArgv(job.argv.size()), job.argv);
  to.setLibraryHash(wire::text(job.library_hash));
  to.setLibraryBytes(job.library_bytes);
  wire::write(to.initOwner(), job.owner);
  to.setRequestId(job.request_id);
  wire::write(to.initOutcome(), job.outcome);
  wire::write(to.initTasks(), job.tasks);
  to.setStartedMs(job.started_ms);
  to.setEndedMs(job.ended_ms);
}

control::NameHolder read(proto::NameHolder::Reader from) {
  return {wire::read(from.getActor()), wire::read(from.getClassName()), JobId{from.getJob()}};
}

void write(proto::NameHolder::Builder to, const control::NameHolder& holder) {
  wire::write(to.initActor(), holder.actor);
  to.setClassName(wire::text(holder.class_name));
  to.setJob(number(holder.job));
}

}  // namespace rt::journal
