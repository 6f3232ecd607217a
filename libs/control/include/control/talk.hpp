/// What a node's core asks the control core, and the answers. The raylet only carries them.
///
/// After a lost link a node repeats, in order, every question that has no answer, so a repeat must be
/// harmless. A node that is not alive in the asking incarnation gets Fenced, whatever it asks.
#pragma once

#include <optional>
#include <variant>

#include "base/bundle.hpp"
#include "base/ids.hpp"
#include "base/placement.hpp"
#include "base/time.hpp"

namespace rt::control::talk {

inline constexpr Duration heartbeat_interval = 500ms;
/// For a lone node with no job, whose heartbeats are all that it costs. A lone node's timeout is that much
/// longer.
inline constexpr Duration idle_heartbeat_interval = 1250ms;
/// A node that is silent for this long is declared dead. Its peers know by their next heartbeat.
inline constexpr Duration node_timeout = 3500ms;

/// A live node that is not draining, as of its last heartbeat.
struct Candidate {
  Owner owner;
  std::string name;
  std::string address;
  Bundle total;
  Bundle free;
  Labels labels;
  auto fields() { return std::tie(owner, name, address, total, free, labels); }
};

/// Why no node could meet a request, even if all were idle.
struct Misfit {
  /// The first bundle that finds no place.
  uint32_t bundle = 0;
  /// How many nodes have the labels.
  uint32_t matching_nodes = 0;
  /// Of those, the one that comes nearest to fitting the bundle. Empty if there is none.
  std::string largest_name;
  Bundle largest_total;
  auto fields() { return std::tie(bundle, matching_nodes, largest_name, largest_total); }
};

/// The nodes that an autoscaler could still add. Work that they could run waits, and is no misfit.
struct Outlook {
  uint32_t nodes = 0;
  /// Of each. Memory and GPU memory of 0 are not known yet, and are taken to suffice.
  Bundle total;
  Labels labels;
  /// What the autoscaler is doing, for those who wait. Empty if there is no autoscaler.
  std::string note;
  auto fields() { return std::tie(nodes, total, labels, note); }
};

/// Requests of one kind that have waited a while for room. An autoscaler gets them with a node's status.
struct Want {
  /// One request's.
  std::vector<Bundle> bundles;
  Strategy strategy = Strategy::pack;
  Labels labels;
  uint64_t count = 0;
  auto fields() { return std::tie(bundles, strategy, labels, count); }
};
struct Usage {
  /// It runs or holds something for a job.
  bool is_busy = false;
  /// Grows with each task that the node sees.
  uint64_t tasks = 0;
  std::vector<Want> wants;
  bool has_outlook = false;
  auto fields() { return std::tie(is_busy, tasks, wants, has_outlook); }
};

/// Answered with Pulse, at once: it changes nothing durable. Also sent early, when `free` has changed.
struct Heartbeat {
  Bundle free;
  auto fields() { return std::tie(free); }
};
struct Pulse {
  /// Differs from the last one if a node has died since, or the control store has restarted.
  uint64_t deaths_mark = 0;
  /// Draining ones included.
  uint32_t live_nodes = 0;
  /// The node is to take no more work, and to Leave when it is done or after this long.
  std::optional<Duration> drain_within;
  Outlook outlook;
  auto fields() { return std::tie(deaths_mark, live_nodes, drain_within, outlook); }
};

/// Answered with Located, in the same order.
struct Locate {
  std::vector<Owner> owners;
  auto fields() { return std::tie(owners); }
};
struct Place {
  Owner owner;
  /// Once false for an incarnation, it is false for ever.
  bool alive = false;
  std::string name;
  std::string address;
  auto fields() { return std::tie(owner, alive, name, address); }
};
struct Located {
  std::vector<Place> places;
  auto fields() { return std::tie(places); }
};

/// Where else could tasks with this bundle run? Answered with Room.
struct FindRoom {
  Bundle bundle;
  Labels labels;
  /// Work with no GPU is kept off GPU nodes while those are a minority and another node could fit it. Work
  /// that has waited long enough sets this, and may have them.
  bool has_waited = false;
  auto fields() { return std::tie(bundle, labels, has_waited); }
};
inline constexpr size_t max_candidates = 16;
struct Room {
  /// Never the asker. Nodes where it fits now come first, then a few where it would if they were idle. The
  /// search looks at a bounded number of nodes and goes on from there next time, so answers rotate through
  /// the cluster.
  std::vector<Candidate> candidates;
  /// Set if no live node, the asker included, could ever fit it.
  std::optional<Misfit> misfit;
  auto fields() { return std::tie(candidates, misfit); }
};

/// Answered with Planned. It reserves nothing: the asker tries the nodes, which may refuse. The control store
/// takes the bundles off its idea of what is free until those nodes' next heartbeats, so rival plans differ.
struct Plan {
  std::vector<Bundle> bundles;
  Strategy strategy = Strategy::pack;
  Labels labels;
  /// Empty, or one for each bundle: where it already is, or `Owner{}` if it needs a place.
  std::vector<Owner> placed;
  /// As in FindRoom. It also asks for a plan that would fit if the nodes were idle, should none fit now.
  bool has_waited = false;
  auto fields() { return std::tie(bundles, strategy, labels, placed, has_waited); }
};
struct Planned {
  /// One for each bundle, or none if there is no plan now. The asker may be among them.
  std::vector<Place> places;
  std::optional<Misfit> misfit;
  auto fields() { return std::tie(places, misfit); }
};

/// Answered with Nodes: all the candidates.
struct AllNodes {
  auto fields() { return std::tie(); }
};
struct Nodes {
  std::vector<Candidate> nodes;
  auto fields() { return std::tie(nodes); }
};

/// An actor or a reservation that has a name. The name is durable, and ends with `job` or with the id's
/// owner.
struct Holder {
  ObjectId id;
  /// Empty for a reservation.
  std::string class_name;
  JobId job{};
  auto fields() { return std::tie(id, class_name, job); }
};

/// Answered with Named: whoever has the name afterwards, or nobody if the claimant's job is not running.
struct Claim {
  std::string name;
  Holder holder;
  /// If the claim wins, the holder moves to a new running job of its own, on the id's owner, with the library
  /// and files of its first. That job is in the answer. So it outlives its creator, and `rt job` can reach
  /// it.
  bool detach = false;
  auto fields() { return std::tie(name, holder, detach); }
};
/// Answered with an empty Named. It does nothing unless `id` has the name.
struct Release {
  std::string name;
  ObjectId id;
  auto fields() { return std::tie(name, id); }
};
/// Answered with Named.
struct Find {
  std::string name;
  auto fields() { return std::tie(name); }
};
struct Named {
  std::optional<Holder> holder;
  auto fields() { return std::tie(holder); }
};

/// The node has drained. It is declared dead, and answered with Fenced.
struct Leave {
  auto fields() { return std::tie(); }
};
struct Fenced {
  std::string reason;
  auto fields() { return std::tie(reason); }
};

using Question = std::variant<Heartbeat, Locate, FindRoom, Plan, AllNodes, Claim, Release, Find, Leave>;
using Answer = std::variant<Pulse, Located, Room, Planned, Nodes, Named, Fenced>;

}  // namespace rt::control::talk
