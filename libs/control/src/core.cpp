#include "control/core.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/failure.hpp"
#include "state.hpp"

namespace rt::control {
namespace {

template <class T>
void move_all(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

Answer on_request(State& state, Describe&) { return state.cluster; }
Answer on_request(State& state, ListNodes&) { return state.nodes.all(); }
Answer on_request(State& state, ListJobs& request) { return state.jobs.newest(request.limit); }

Answer on_request(State& state, SetOutlook& request) {
  state.outlook = std::move(request.outlook);
  return Nothing{};
}

Answer on_request(State& state, GetNode& request) {
  const NodeRecord* node = state.nodes.find(request.node);
  return node != nullptr ? std::vector{*node} : std::vector<NodeRecord>();
}

Answer on_request(State& state, GetJob& request) {
  const JobRecord* job = state.jobs.find_by_submission(request.submission_id);
  if (job == nullptr) job = state.jobs.find(request.job);
  return job != nullptr ? Answer(*job) : Nothing{};
}

Answer on_request(State& state, NodeAsks& request) {
  if (!state.nodes.is_alive(request.owner)) return talk::Answer(fence(state, request.owner));
  state.watch.hear(request.owner.node);
  return std::visit([&](const auto& question) { return on_question(state, request.owner, question); },
                    request.question);
}

bool may_reveal_a_death(const talk::Answer& answer) {
  const auto has_dead = [](const std::vector<talk::Place>& places) {
    return !std::ranges::all_of(places, &talk::Place::alive);
  };
  if (const auto* located = std::get_if<talk::Located>(&answer)) return has_dead(located->places);
  if (const auto* room = std::get_if<talk::Room>(&answer)) return room->misfit.has_value();
  if (const auto* plan = std::get_if<talk::Planned>(&answer)) return plan->misfit || has_dead(plan->places);
  return !std::holds_alternative<talk::Pulse>(answer);
}

/// A slow disk must neither cost a node its life nor stop the scheduling.
bool may_overtake(const State& state, const Request& request, const Answer& answer) {
  if (!state.epoch_is_synced) return false;
  const auto* told = std::get_if<talk::Answer>(&answer);
  if (told == nullptr) return std::holds_alternative<ResumeNode>(request);
  if (std::holds_alternative<talk::Named>(*told) || std::holds_alternative<talk::Fenced>(*told)) return false;
  return !state.has_unsynced_death() || !may_reveal_a_death(*told);
}

void on_asked(State& state, Asked& asked, Outbox& out) {
  Answer answer = std::visit([&](auto& request) { return on_request(state, request); }, asked.request);
  std::vector<Reply>& replies = may_overtake(state, asked.request, answer) ? out.replies : state.next.replies;
  replies.push_back({asked.ticket, std::move(answer)});
}

void on_committed(State& state, Outbox& out) {
  RT_ASSERT(state.in_flight.has_value());
  Group group = std::move(*state.in_flight);
  state.in_flight.reset();
  state.epoch_is_synced = true;
  on_nodes_synced(state, group);
  move_all(group.replies, out.replies);
  move_all(group.deaths, out.deaths);
  move_all(group.forgotten, out.forgotten);
}

void advance(State& state, Outbox& out) {
  if (state.next.changes.empty()) {
    move_all(state.next.replies, state.in_flight ? state.in_flight->replies : out.replies);
  } else if (!state.in_flight) {
    state.in_flight = std::exchange(state.next, {});
    out.commit = std::move(state.in_flight->changes);
  }
}

void set_time(State& state, Instant now, int64_t date_ms) {
  state.now = now;
  state.date_ms = date_ms;
  state.watch.advance_to(now);
}

struct Apply {
  Stored& stored;

  void operator()(const ClusterRecord& cluster) const { stored.cluster = cluster; }
  void operator()(const NodeRecord& node) const { stored.nodes[node.owner.node] = node; }
  void operator()(const JobRecord& job) const { stored.jobs[job.id] = job; }
  void operator()(const NameRecord& name) const { stored.names[name.name] = name; }
  void operator()(const EraseNode& erase) const { stored.nodes.erase(erase.node); }
  void operator()(const EraseJob& erase) const { stored.jobs.erase(erase.job); }
  void operator()(const EraseName& erase) const { stored.names.erase(erase.name); }
  void operator()(const PutLibrary&) const {}
  void operator()(const EraseLibrary&) const {}
};

}  // namespace

void apply(Stored& stored, const Changes& changes) {
  for (const Change& change : changes) std::visit(Apply{stored}, change);
}

Core::Core(Bounds bounds) : state_(std::make_unique<State>(bounds)) {}
Core::Core(Core&& other) noexcept = default;
Core& Core::operator=(Core&& other) noexcept = default;
Core::~Core() = default;

void Core::start(Instant now, int64_t date_ms, const Stored& stored, const std::string& fresh_id,
                 Outbox& out) {
  State& state = *state_;
  set_time(state, now, date_ms);
  state.cluster = stored.cluster;
  if (state.cluster.cluster_id.empty()) state.cluster.cluster_id = fresh_id;
  ++state.cluster.epoch;
  state.next.changes.emplace_back(state.cluster);
  for (const auto& [id, node] : stored.nodes) load_node(state, node);
  for (const auto& [id, job] : stored.jobs) state.jobs.load(job);
  for (const auto& [key, name] : stored.names) state.names.load(name);
  // The limit may be higher than at the last start.
  admit_jobs(state);
  advance(state, out);
}

void Core::step(Instant now, int64_t date_ms, Event event, Outbox& out) {
  State& state = *state_;
  set_time(state, now, date_ms);
  if (Asked* asked = std::get_if<Asked>(&event)) {
    on_asked(state, *asked, out);
  } else if (std::holds_alternative<Tick>(event)) {
    bury_silent_nodes(state);
  } else {
    on_committed(state, out);
  }
  advance(state, out);
}

Instant Core::next_deadline() const { return state_->watch.next_deadline(); }

}  // namespace rt::control
