#include "wire/convert.hpp"

namespace rt::wire {

Owner read(proto::Owner::Reader from) { return {NodeId{from.getNode()}, from.getIncarnation()}; }

void write(proto::Owner::Builder to, Owner owner) {
  to.setNode(number(owner.node));
  to.setIncarnation(owner.incarnation);
}

ObjectId read(proto::ObjectId::Reader from) {
  return {{NodeId{from.getNode()}, from.getIncarnation()}, from.getSerial()};
}

void write(proto::ObjectId::Builder to, ObjectId id) {
  to.setNode(number(id.owner.node));
  to.setIncarnation(id.owner.incarnation);
  to.setSerial(id.serial);
}

Bundle read(proto::Bundle::Reader from) {
  Bundle bundle{.cpus = from.getCpus(),
                .overhead_cpus = from.getOverheadCpus(),
                .gpus = from.getGpus(),
                .memory_bytes = from.getMemoryBytes(),
                .gpu_memory_bytes = from.getGpuMemoryBytes()};
  for (auto item : from.getCustom()) bundle.custom.push_back({read(item.getName()), item.getAmount()});
  return bundle;
}

void write(proto::Bundle::Builder to, const Bundle& bundle) {
  to.setCpus(bundle.cpus);
  to.setOverheadCpus(bundle.overhead_cpus);
  to.setGpus(bundle.gpus);
  to.setMemoryBytes(bundle.memory_bytes);
  to.setGpuMemoryBytes(bundle.gpu_memory_bytes);
  auto custom = to.initCustom(bundle.custom.size());
  for (size_t i = 0; i < bundle.custom.size(); ++i) {
    custom[i].setName(text(bundle.custom[i].name));
    custom[i].setAmount(bundle.custom[i].amount);
  }
}

JobOutcome read(proto::JobOutcome::Reader from) {
  const auto state = from.getState() > proto::JobState::STOPPED ? proto::JobState::FAILED : from.getState();
  return {static_cast<JobState>(state), from.getExitCode(), read(from.getMessage())};
}

void write(proto::JobOutcome::Builder to, const JobOutcome& outcome) {
  to.setState(static_cast<proto::JobState>(outcome.state));
  to.setExitCode(outcome.exit_code);
  to.setMessage(text(outcome.message));
}

TaskCounts read(proto::TaskCounts::Reader from) {
  return {from.getSubmitted(), from.getFinished(), from.getFailed(), from.getRetried()};
}

void write(proto::TaskCounts::Builder to, const TaskCounts& counts) {
  to.setSubmitted(counts.submitted);
  to.setFinished(counts.finished);
  to.setFailed(counts.failed);
  to.setRetried(counts.retried);
}

std::vector<std::string> read(capnp::List<capnp::Text>::Reader from) {
  std::vector<std::string> texts;
  for (auto item : from) texts.push_back(read(item));
  return texts;
}

void write(capnp::List<capnp::Text>::Builder to, std::span<const std::string> texts) {
  for (size_t i = 0; i < texts.size(); ++i) to.set(i, text(texts[i]));
}

std::vector<LogRecord> read(capnp::List<proto::LogRecord>::Reader from) {
  std::vector<LogRecord> records;
  records.reserve(from.size());
  for (auto item : from) {
    records.push_back({.stream = static_cast<LogStream>(item.getStream()),
                       .source = static_cast<LogSource>(item.getSource()),
                       .function = read(item.getFunction()),
                       .pid = item.getPid(),
                       .node = NodeId{item.getNode()},
                       .text = std::string(view(item.getText()))});
  }
  return records;
}

void write(capnp::List<proto::LogRecord>::Builder to, std::span<const LogRecord> records) {
  for (size_t i = 0; i < records.size(); ++i) {
    auto item = to[i];
    item.setStream(static_cast<proto::LogRecord::Stream>(records[i].stream));
    item.setSource(static_cast<proto::LogRecord::Source>(records[i].source));
    item.setFunction(text(records[i].function));
    item.setPid(records[i].pid);
    item.setNode(number(records[i].node));
    item.setText(wire::data(records[i].text));
  }
}

}  // namespace rt::wire
