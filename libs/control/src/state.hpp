/// All that the core knows, and the handlers that work on it: a file each for nodes, jobs, names and
/// placement.
#pragma once

#include "control/core.hpp"
#include "job_table.hpp"
#include "name_table.hpp"
#include "node_table.hpp"
#include "roster.hpp"
#include "watch.hpp"

namespace rt::control {

/// Changes that go to the disk together, and what must wait until they are there.
struct Group {
  Changes changes;
  std::vector<Reply> replies;
  std::vector<Death> deaths;
  std::vector<Forgotten> forgotten;
  /// A crash could give these ids to other nodes, so no peer hears of them yet. Nor can they send heartbeats.
  std::vector<Owner> joined;
  std::vector<Owner> drained;
};

struct State {
  explicit State(Bounds chosen) : bounds(chosen), roster(chosen.searched_nodes) {}

  bool has_unsynced_death() const {
    return !next.deaths.empty() || (in_flight && !in_flight->deaths.empty());
  }

  Bounds bounds;
  Instant now;
  int64_t date_ms = 0;

  ClusterRecord cluster;
  NodeTable nodes;
  JobTable jobs;
  NameTable names;

  Roster roster;
  talk::Outlook outlook;
  Watch watch;
  std::map<Owner, Instant> drain_deadlines;
  /// In this epoch.
  uint32_t synced_deaths = 0;
  bool epoch_is_synced = false;

  Group next;
  std::optional<Group> in_flight;
};

// nodes.cpp
void load_node(State& state, const NodeRecord& node);
Answer on_request(State& state, RegisterNode& request);
Answer on_request(State& state, ResumeNode& request);
Answer on_request(State& state, DrainNode& request);
talk::Answer on_question(State& state, Owner asker, const talk::Heartbeat& heartbeat);
talk::Answer on_question(State& state, Owner asker, const talk::Locate& locate);
talk::Answer on_question(State& state, Owner asker, const talk::Leave& leave);
void on_nodes_synced(State& state, const Group& group);
void bury_silent_nodes(State& state);
talk::Place place_of(const State& state, Owner owner);
/// For a node that is not alive.
talk::Fenced fence(const State& state, Owner owner);

// jobs.cpp
Answer on_request(State& state, AddJob& request);
Answer on_request(State& state, FinishJob& request);
Answer on_request(State& state, DeleteJob& request);
void fail_jobs_of(State& state, Owner owner, const std::string& message);
void admit_jobs(State& state);
/// The running job of its own for the holder of a name. Null if that has ended, or there are too many jobs.
const JobRecord* detach(State& state, const talk::Claim& claim);

// names.cpp
talk::Answer on_question(State& state, Owner asker, const talk::Claim& claim);
talk::Answer on_question(State& state, Owner asker, const talk::Release& release);
talk::Answer on_question(State& state, Owner asker, const talk::Find& find);

// placement.cpp
talk::Answer on_question(State& state, Owner asker, const talk::FindRoom& request);
talk::Answer on_question(State& state, Owner asker, const talk::Plan& plan);
talk::Answer on_question(State& state, Owner asker, const talk::AllNodes& request);

}  // namespace rt::control
