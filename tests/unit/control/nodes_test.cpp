#include "head.hpp"

namespace rt::control {
namespace {

using doctest::Contains;

struct TwoNodes : Head {
  Owner a = add_node("head", cpus(1));
  Owner b = add_node("b", cpus(1));
};

TEST_CASE_FIXTURE(TwoNodes,
                  "a silent node is dead at its timeout, and its peers learn it by their next heartbeat") {
  const uint64_t mark = ask<talk::Pulse>(a, talk::Heartbeat{}).deaths_mark;
  pass(talk::node_timeout - 1ms, {a});
  CHECK(is_alive(b));
  pass(1ms, {a});
  CHECK_FALSE(is_alive(b));
  CHECK(is_alive(a));
  const auto pulse = ask<talk::Pulse>(a, talk::Heartbeat{});
  CHECK(pulse.deaths_mark != mark);
  CHECK(pulse.live_nodes == 1);
  const auto places = ask<talk::Located>(a, talk::Locate{{b, a, {NodeId{99}, 1}}}).places;
  CHECK((!places.at(0).alive && places.at(1).alive && !places.at(2).alive));
  CHECK(places[1].address == "head:1");
  CHECK(deaths.size() == 1);
}

TEST_CASE_FIXTURE(TwoNodes,
                  "a node that was declared dead is fenced, whatever it asks and after a restart too") {
  pass(talk::node_timeout, {a});
  CHECK(ask<talk::Fenced>(b, talk::Heartbeat{}).reason.c_str() == Contains("silent for 3.5 s"));
  restart();
  ask<talk::Fenced>(b, talk::Find{"name"});
  ask<Refused>(job_request(b));
  CHECK(std::holds_alternative<talk::Fenced>(ask<talk::Answer>(ResumeNode{b, disk.cluster.cluster_id})));
}

TEST_CASE_FIXTURE(TwoNodes, "a node from another cluster is fenced") {
  const auto fenced = std::get<talk::Fenced>(ask<talk::Answer>(ResumeNode{b, "another"}));
  CHECK(fenced.reason.c_str() == Contains("cluster another"));
  CHECK(ask<Registered>(ResumeNode{b, disk.cluster.cluster_id}).name == "b");
}

TEST_CASE_FIXTURE(TwoNodes, "after a restart nodes have a fresh timeout, and their jobs run on") {
  const JobId id = add_job(b);
  const uint64_t mark = ask<talk::Pulse>(a, talk::Heartbeat{}).deaths_mark;
  pass(3s);
  now += 1h;
  restart();
  CHECK(ask<talk::Pulse>(a, talk::Heartbeat{}).deaths_mark != mark);
  CHECK(ask<talk::Nodes>(a, talk::AllNodes{}).nodes.size() == 2);
  pass(talk::node_timeout - 1ms, {a});
  CHECK(job(id).running());
  pass(1ms, {a});
  CHECK_FALSE(job(id).running());
}

TEST_CASE_FIXTURE(TwoNodes, "a control store that stood still blames no node for that time") {
  now += 1min;
  step(Tick{});
  pass(talk::node_timeout - longest_gap, {a});
  CHECK(is_alive(b));
  pass(longest_gap, {a});
  CHECK_FALSE(is_alive(b));
  CHECK(is_alive(a));
}

TEST_CASE_FIXTURE(TwoNodes, "after it stood still, a control store leaves a silent node time to dial again") {
  pass(talk::node_timeout - 1ms, {a});
  now += 1min;
  step(Tick{});
  pass(longest_gap - 1ms, {a});
  CHECK(is_alive(b));
  pass(1ms, {a});
  CHECK_FALSE(is_alive(b));
}

TEST_CASE_FIXTURE(TwoNodes, "a step of the date neither kills a node nor spares one") {
  date_ms += 1'000'000'000;
  pass(1s, {a});
  CHECK(is_alive(b));
  date_ms = 0;
  pass(talk::node_timeout - 1s, {a});
  CHECK_FALSE(is_alive(b));
}

TEST_CASE_FIXTURE(TwoNodes, "a stalled disk holds up no heartbeat and no search, and kills no node") {
  const Ticket joining = send(RegisterNode{{"c", "c", "c:1", cpus(1)}});
  pass(1min, {a, b});
  hear_at_once<talk::Pulse>(a, talk::Heartbeat{cpus(1)});
  CHECK(hear_at_once<talk::Located>(a, talk::Locate{{b}}).places.at(0).alive);
  CHECK(hear_at_once<talk::Room>(b, talk::FindRoom{cpus(1)}).candidates.size() == 1);
  CHECK(hear_at_once<talk::Planned>(b, talk::Plan{{cpus(1)}}).places.size() == 1);
  // A crash could still give the id of `c` to another.
  CHECK(hear_at_once<talk::Nodes>(a, talk::AllNodes{}).nodes.size() == 2);
  CHECK(answers.contains(send(ResumeNode{b, disk.cluster.cluster_id})));
  settle();
  pass(talk::node_timeout - 1ms, {a, b});
  CHECK(is_alive(std::get<Registered>(answers.at(joining)).owner));
  CHECK(deaths.empty());
}

TEST_CASE_FIXTURE(TwoNodes, "nobody learns of a death that a crash could undo") {
  const uint64_t mark = ask<talk::Pulse>(a, talk::Heartbeat{}).deaths_mark;
  pass(talk::node_timeout, {a});
  REQUIRE(unsynced);
  CHECK(hear_at_once<talk::Pulse>(a, talk::Heartbeat{}).deaths_mark == mark);
  hear_at_once<talk::Located>(a, talk::Locate{{a}});
  CHECK_FALSE(answers.contains(send(NodeAsks{a, talk::Locate{{b}}})));
  CHECK_FALSE(answers.contains(send(NodeAsks{a, talk::FindRoom{cpus(1), {{"rt/node", "b"}}}})));
  CHECK_FALSE(answers.contains(send(NodeAsks{b, talk::Heartbeat{}})));
  CHECK(deaths.empty());
  start_again();
  CHECK_FALSE(answers.contains(send(NodeAsks{b, talk::Heartbeat{}})));
  ask<talk::Pulse>(b, talk::Heartbeat{});
}

TEST_CASE_FIXTURE(TwoNodes, "a node that comes back keeps its id, and its former life is dead at once") {
  const JobId old_job = add_job(b);
  restart();
  CHECK(add_node("b") == Owner{b.node, 2});
  CHECK(add_node("c") == Owner{NodeId{3}, 1});
  CHECK(job(old_job).outcome.state == JobState::failed);
  CHECK_FALSE(ask<talk::Located>(a, talk::Locate{{b}}).places.at(0).alive);
  leave(b);
  CHECK(is_alive({b.node, 2}));
}

TEST_CASE_FIXTURE(Head, "namesakes are numbered, and keep their numbers") {
  const auto join = [&](const std::string& key) { return ask<Registered>(RegisterNode{{key, "host"}}); };
  const Registered first = join("1");
  CHECK(first.name == "host");
  CHECK(join("2").name == "host-2");
  CHECK(join("3").name == "host-3");
  leave(first.owner);
  CHECK(join("3").name == "host-3");
  CHECK(join("4").name == "host");
  ask<Refused>(RegisterNode{{"", "host"}});
  ask<Refused>(RegisterNode{{"5", ""}});
}

TEST_CASE("the nodes that died first are forgotten, and their ids are not used again") {
  Head head({.dead_nodes = 2});
  const Owner asker = head.add_node();
  for (const char* name : {"a", "b", "c", "d"}) head.leave(head.add_node(name));
  head.restart();
  CHECK(head.ask<std::vector<NodeRecord>>(ListNodes{}).size() == 3);
  CHECK(head.ask<std::vector<NodeRecord>>(GetNode{NodeId{2}}).empty());
  CHECK(head.add_node("a") == Owner{NodeId{6}, 1});
  CHECK_FALSE(head.ask<talk::Located>(asker, talk::Locate{{{NodeId{2}, 1}}}).places.at(0).alive);
}

TEST_CASE_FIXTURE(TwoNodes, "a draining node gets no work, is told how long it has, and leaves") {
  ask<Refused>(DrainNode{a.node, 1min});
  ask(DrainNode{b.node, 1min});
  ask(DrainNode{b.node, 2min});
  pass(10s, {a, b});
  CHECK(ask<talk::Pulse>(b, talk::Heartbeat{cpus(1)}).drain_within == 50s);
  restart();
  CHECK(ask<talk::Pulse>(b, talk::Heartbeat{cpus(1)}).drain_within == 1min);
  CHECK(ask<talk::Pulse>(a, talk::Heartbeat{}).live_nodes == 2);
  CHECK(ask<talk::Room>(a, talk::FindRoom{cpus(1)}).candidates.empty());
  leave(b);
  CHECK(disk.nodes.at(b.node).cause_of_death == std::string(cause_drained));
  ask<Refused>(DrainNode{b.node, 1min});
  CHECK_FALSE(ask<talk::Pulse>(add_node("b"), talk::Heartbeat{}).drain_within);
}

}  // namespace
}  // namespace rt::control
