#pragma once

#include <doctest/doctest.h>

#include <map>

#include "control/core.hpp"

namespace rt::control {

inline Bundle cpus(double count, double gpus = 0) {
  return {.cpus = to_amount(count, "cpus"), .gpus = to_amount(gpus, "gpus")};
}

/// A core with a disk in memory, which writes only when it is told to, and a clock that moves likewise.
class Head {
 public:
  explicit Head(Bounds chosen = {}) : bounds(chosen) { restart(); }

  /// As after a crash: what was not synced is lost.
  void start_again() {
    core_ = Core(bounds);
    unsynced.reset();
    Outbox out;
    core_.start(now, date_ms, disk, "id-" + std::to_string(disk.cluster.epoch), out);
    take(std::move(out));
  }
  void restart() {
    start_again();
    settle();
  }

  void step(Event event) {
    Outbox out;
    core_.step(now, ++date_ms, std::move(event), out);
    take(std::move(out));
  }

  /// Lets time pass with a tick at each deadline. The `talking` nodes send heartbeats meanwhile.
  void pass(Duration time, const std::vector<Owner>& talking = {}) {
    for (const Instant end = now + time; now < end;) {
      now = std::min(end, core_.next_deadline());
      for (const Owner node : talking) send(NodeAsks{node, talk::Heartbeat{}});
      if (now >= core_.next_deadline()) step(Tick{});
    }
  }

  Ticket send(Request request) {
    const auto ticket = Ticket{++last_ticket_};
    step(Asked{ticket, std::move(request)});
    return ticket;
  }

  /// Finishes the commit that is on its way.
  void sync() {
    REQUIRE(unsynced);
    control::apply(disk, *unsynced);
    for (const Change& change : *unsynced) {
      if (const auto* put = std::get_if<PutLibrary>(&change))
        CHECK(libraries.emplace(put->hash, put->bytes).second);
      if (const auto* erase = std::get_if<EraseLibrary>(&change)) libraries.erase(erase->hash);
    }
    unsynced.reset();
    ++syncs;
    step(Committed{});
  }

  void settle() {
    while (unsynced) sync();
  }

  /// Both throw unless the answer is a T.
  template <class T = Nothing>
  T ask(Request request) {
    const Ticket ticket = send(std::move(request));
    settle();
    T answer = std::get<T>(std::move(answers.at(ticket)));
    answers.erase(ticket);
    return answer;
  }
  template <class T>
  T ask(Owner node, talk::Question question) {
    return std::get<T>(ask<talk::Answer>(NodeAsks{node, std::move(question)}));
  }

  /// Leaves the disk alone, and throws unless the answer comes at once and is a T.
  template <class T>
  T hear_at_once(Owner node, talk::Question question) {
    return std::get<T>(std::get<talk::Answer>(answers.at(send(NodeAsks{node, std::move(question)}))));
  }

  Owner add_node(const std::string& name = "head", const Bundle& resources = {}, const Labels& labels = {}) {
    return ask<Registered>(RegisterNode{{name, name, name + ":1", resources, labels, name == "head"}}).owner;
  }
  void leave(Owner node) { ask<talk::Fenced>(node, talk::Leave{}); }
  /// By what is on disk.
  bool is_alive(Owner node) {
    settle();
    return disk.nodes.at(node.node).alive && disk.nodes.at(node.node).owner == node;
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

  Bounds bounds;
  Instant now = Instant() + 1h;
  int64_t date_ms = 0;
  size_t syncs = 0;
  std::optional<Changes> unsynced;
  Stored disk;
  std::map<Ticket, Answer> answers;
  std::vector<JobId> forgotten;
  std::vector<Death> deaths;
  std::map<std::string, std::string> libraries;

 private:
  void take(Outbox out) {
    if (out.commit) {
      REQUIRE_FALSE(unsynced);
      unsynced = std::move(out.commit);
    }
    for (Reply& reply : out.replies) REQUIRE(answers.emplace(reply.ticket, std::move(reply.answer)).second);
    for (const Forgotten& gone : out.forgotten) forgotten.push_back(gone.job);
    deaths.insert(deaths.end(), out.deaths.begin(), out.deaths.end());
  }

  Core core_;
  uint64_t last_ticket_ = 0;
  uint64_t last_request_ = 0;
};

}  // namespace rt::control
