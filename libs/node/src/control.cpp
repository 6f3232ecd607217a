/// The node's conversation with the control store. Work that needs no answer carries on while it is away.

#include <algorithm>

#include "steps.hpp"

namespace rt::node {
namespace {

namespace talk = control::talk;

/// Ticket 0 is a heartbeat, which is never repeated.
constexpr uint64_t heartbeat_ticket = 0;
/// How soon the control store hears that this node's load has changed.
constexpr Duration load_report_delay = 50ms;

bool answers(const talk::Question& question, const talk::Answer& answer) {
  if (std::holds_alternative<talk::Locate>(question)) return std::holds_alternative<talk::Located>(answer);
  if (std::holds_alternative<talk::FindRoom>(question)) return std::holds_alternative<talk::Room>(answer);
  if (std::holds_alternative<talk::Plan>(question)) return std::holds_alternative<talk::Planned>(answer);
  if (std::holds_alternative<talk::AllNodes>(question)) return std::holds_alternative<talk::Nodes>(answer);
  return std::holds_alternative<talk::Named>(answer);
}

void on_pulse(State& state, const talk::Pulse& pulse) {
  Cluster& cluster = state.cluster;
  cluster.live_nodes = pulse.live_nodes;
  cluster.outlook = pulse.outlook;
  if (pulse.drain_within && !std::exchange(cluster.is_draining, true))
    cluster.drain_deadline = state.now + *pulse.drain_within;
  if (std::exchange(cluster.deaths_mark, pulse.deaths_mark) == pulse.deaths_mark) return;
  for (const auto& [owner, peer] : cluster.peers) cluster.to_locate.push_back(owner);
}

void send_nodes(State& state, WorkerId worker, ipc::RequestId request, bool with_others) {
  const Config& self = state.config;
  ipc::Answer answer{.request = request,
                     .nodes = {{self.name, Supply(self).remaining(), state.supply.remaining(), self.labels}}};
  for (const talk::Candidate& node : state.cluster.last_nodes) {
    if (with_others && node.owner != self.owner && !is_dead(state, node.owner))
      answer.nodes.push_back({node.name, node.total, node.free, node.labels});
  }
  state.out.send(worker, answer);
}

}  // namespace

void ask(State& state, talk::Question question, Cluster::Handler handler) {
  const uint64_t ticket = ++state.last_number;
  if (state.cluster.is_linked) state.out.effects.emplace_back(AskControl{ticket, question});
  state.cluster.questions.emplace(ticket, Cluster::Question{std::move(question), std::move(handler)});
}

void on_control_link(State& state, bool is_up) {
  Cluster& cluster = state.cluster;
  if (std::exchange(cluster.is_linked, is_up) != is_up)
    cluster.absence_notice_at = is_up ? never : state.now + explain_wait_after;
  if (is_up) {
    send_heartbeat(state);
    for (const auto& [ticket, open] : cluster.questions)
      state.out.effects.emplace_back(AskControl{ticket, open.question});
    return;
  }
  std::erase_if(cluster.questions, [&](auto& entry) {
    if (!std::holds_alternative<talk::AllNodes>(entry.second.question)) return false;
    talk::Answer last_known = talk::Nodes{cluster.last_nodes};
    entry.second.handler(state, last_known);
    return true;
  });
}

void on_control_answer(State& state, uint64_t ticket, talk::Answer& answer) {
  if (const auto* fenced = std::get_if<talk::Fenced>(&answer)) {
    if (!std::exchange(state.cluster.has_exited, true))
      state.out.effects.emplace_back(Exit{state.cluster.is_draining, fenced->reason});
    return;
  }
  if (const auto* pulse = std::get_if<talk::Pulse>(&answer)) return on_pulse(state, *pulse);
  const auto found = state.cluster.questions.find(ticket);
  if (found == state.cluster.questions.end() || !answers(found->second.question, answer)) return;
  const Cluster::Handler handler = std::move(found->second.handler);
  state.cluster.questions.erase(found);
  if (handler) handler(state, answer);
}

Instant next_heartbeat(const State& state) {
  if (state.is_alone() && state.jobs.empty())
    return state.cluster.last_heartbeat + talk::idle_heartbeat_interval;
  const bool has_news = state.cluster.has_changed_load && !state.is_alone();
  return state.cluster.last_heartbeat + (has_news ? load_report_delay : talk::heartbeat_interval);
}

void send_heartbeat(State& state) {
  if (state.cluster.absence_notice_at <= state.now) {
    state.cluster.absence_notice_at = never;
    for (auto& [id, job] : state.jobs) {
      if (job.home != state.config.owner) continue;
      notify(state, job,
             "the control store is out of reach: running work goes on, but names, plans and the work of a "
             "lost node wait for it");
    }
  }
  state.cluster.last_heartbeat = state.now;
  state.cluster.has_changed_load = false;
  if (state.cluster.is_linked)
    state.out.effects.emplace_back(AskControl{heartbeat_ticket, talk::Heartbeat{state.supply.remaining()}});
}

void answer_future_nodes(State& state, const Worker& worker, ipc::RequestId request) {
  const talk::Outlook& outlook = state.cluster.outlook;
  ipc::Answer answer{.request = request};
  answer.nodes.resize(outlook.nodes, {"", outlook.total, outlook.total, outlook.labels});
  state.out.send(worker.id, answer);
}

std::string autoscaler_remark(const State& state) {
  const std::string& note = state.cluster.outlook.note;
  return note.empty() ? "" : "\n  the autoscaler " + note;
}

void answer_nodes(State& state, const Worker& worker, ipc::RequestId request) {
  if (state.is_alone() || !state.cluster.is_linked)
    return send_nodes(state, worker.id, request, !state.is_alone());
  ask(state, talk::AllNodes{}, [id = worker.id, request](State& later, talk::Answer& answer) {
    later.cluster.last_nodes = std::move(std::get<talk::Nodes>(answer).nodes);
    send_nodes(later, id, request, true);
  });
}

}  // namespace rt::node
