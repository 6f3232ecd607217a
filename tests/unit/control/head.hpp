#pragma once

#include <doctest/doctest.h>

#include <map>

#include "control/core.hpp"

namespace rt::control {

/// A core with a disk in memory, which writes only when it is told to.
class Head {
 public:
  explicit Head(Bounds bounds = {}) : bounds_(bounds) { restart(); }

  /// As after a crash: what was not synced is lost.
  void restart() {
    core_ = Core(bounds_);
    unsynced.reset();
    Stored stored{cluster_};
    for (const auto& [id, node] : nodes_) stored.nodes.push_back(node);
    for (const auto& [id, job] : jobs_) stored.jobs.push_back(job);
    Outbox out;
    core_.start(stored, "id-" + std::to_string(++now_ms), out);
    take(std::move(out));
    settle();
  }

  void step(Event event) {
    Outbox out;
    core_.step(++now_ms, std::move(event), out);
    take(std::move(out));
  }

  Ticket send(Request request) {
    const auto ticket = Ticket{++last_ticket_};
    step(Asked{ticket, std::move(request)});
    return ticket;
  }

  /// Finishes the commit that is on its way.
  void sync() {
    REQUIRE(unsynced);
    for (const Change& change : *unsynced) std::visit([this](const auto& row) { apply(row); }, change);
    unsynced.reset();
    ++syncs;
    step(Committed{});
  }

  void settle() {
    while (unsynced) sync();
  }

  /// Fails the test unless the answer is a T.
  template <class T = Nothing>
  T ask(Request request) {
    const Ticket ticket = send(std::move(request));
    settle();
    REQUIRE(std::holds_alternative<T>(answers.at(ticket)));
    return std::get<T>(answers.at(ticket));
  }

  Owner add_node(const std::string& name = "head") {
    return ask<Registered>(RegisterNode{{.name = name}}).owner;
  }

  AddJob job_request(Owner owner, const std::string& library = "code") {
    return {owner, ++last_request_, "job", {"job.so"}, {"hash of " + library, library}};
  }
  JobId add_job(Owner owner, const std::string& library = "code") {
    return ask<JobRecord>(job_request(owner, library)).id;
  }
  void finish(JobId job) { ask(FinishJob{job, {JobState::succeeded}}); }
  JobRecord job(JobId id) { return ask<JobRecord>(GetJob{id}); }

  std::vector<JobId> job_ids(uint32_t limit = 100) {
    std::vector<JobId> ids;
    for (const JobRecord& record : ask<std::vector<JobRecord>>(ListJobs{limit})) ids.push_back(record.id);
    return ids;
  }

  int64_t now_ms = 0;
  size_t syncs = 0;
  std::optional<Changes> unsynced;
  std::map<Ticket, Answer> answers;
  std::vector<JobId> forgotten;
  std::map<std::string, std::string> libraries;

 private:
  void take(Outbox out) {
    if (out.commit) {
      REQUIRE_FALSE(unsynced);
      unsynced = std::move(out.commit);
    }
    for (Reply& reply : out.replies) REQUIRE(answers.emplace(reply.ticket, std::move(reply.answer)).second);
    forgotten.insert(forgotten.end(), out.forgotten.begin(), out.forgotten.end());
  }

  void apply(const ClusterRecord& cluster) { cluster_ = cluster; }
  void apply(const NodeRecord& node) { nodes_[node.owner.node] = node; }
  void apply(const JobRecord& job) { jobs_[job.id] = job; }
  void apply(const EraseJob& erase) { jobs_.erase(erase.job); }
  void apply(const PutLibrary& put) { CHECK(libraries.emplace(put.hash, put.bytes).second); }
  void apply(const EraseLibrary& erase) { libraries.erase(erase.hash); }

  Bounds bounds_;
  Core core_;
  uint64_t last_ticket_ = 0;
  uint64_t last_request_ = 0;
  ClusterRecord cluster_;
  std::map<NodeId, NodeRecord> nodes_;
  std::map<JobId, JobRecord> jobs_;
};

}  // namespace rt::control
