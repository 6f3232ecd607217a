#include "control/scaler.hpp"

#include "head.hpp"

namespace rt::control {
namespace {

using Names = std::vector<std::string>;

struct Scaled {
  Scaling decide(const std::vector<talk::Want>& wants) {
    nodes[0].usage.wants = wants;
    return scaler.decide(now, kind, leases, nodes);
  }
  void join(const std::string& name, Duration life = 1000h) {
    leases.push_back({name, Lease::State::joined, now, now + life});
    nodes.push_back(
        {{{NodeId{static_cast<uint32_t>(nodes.size() + 1)}, 1}, name, "", kind.total, kind.total}});
  }

  Scaler scaler{{.max_nodes = 4, .idle_timeout = 60s, .drain_before = 5min}};
  talk::Outlook kind{4, cpus(4, 1), {{"zone", "a"}}};
  Instant now = Instant() + 1h;
  std::vector<Lease> leases;
  std::vector<Observed> nodes{{{{NodeId{1}, 1}, "head"}}};
};

talk::Want tasks(uint64_t count, const Bundle& bundle, const Labels& labels = {}) {
  return {{bundle}, Strategy::pack, labels, count};
}
talk::Want team(size_t size) { return {std::vector(size, cpus(1)), Strategy::strict_spread, {}, 1}; }

TEST_CASE_FIXTURE(Scaled, "as many nodes are asked for as what waits would fill, up to the limit") {
  CHECK(decide({}).more == 0);
  CHECK(decide({tasks(5, cpus(1))}).more == 2);
  CHECK(decide({tasks(3, cpus(3))}).more == 3);
  CHECK(decide({tasks(1, cpus(3)), tasks(1, cpus(1))}).more == 1);
  CHECK(decide({tasks(3, cpus(0, 0.6))}).more == 3);
  CHECK(decide({tasks(10'000'000, cpus(1))}).more == 4);
  CHECK(decide({team(3)}).more == 3);
  leases.push_back({"coming"});
  CHECK(decide({tasks(5, cpus(1))}).more == 1);
}

TEST_CASE_FIXTURE(Scaled, "nothing is asked for work that new nodes could not run") {
  CHECK(decide({tasks(1, cpus(5)), tasks(1, cpus(1), {{"zone", "b"}}), team(5)}).more == 0);
  CHECK(decide({tasks(1, cpus(1), {{"zone", "a"}})}).more == 1);
}

TEST_CASE_FIXTURE(Scaled, "a node goes once it has been idle and unneeded for the timeout") {
  for (const char* name : {"busy", "brief", "idle"}) join(name);
  leases.push_back({"queued"});
  nodes[1].usage.is_busy = true;
  decide({});
  now += 59s;
  ++nodes[2].usage.tasks;
  CHECK(decide({}).idle.empty());
  now += 1s;
  CHECK(decide({}).idle == Names{"queued", "idle"});
  CHECK(decide({team(4)}).idle.empty());
}

TEST_CASE_FIXTURE(Scaled, "the least number of nodes is kept, and one near its limit is replaced") {
  scaler = Scaler({.min_nodes = 2, .max_nodes = 3});
  CHECK(decide({}).more == 2);
  join("long", 10h);
  join("short", 10min);
  decide({});
  now += 8min - 1s;
  CHECK(decide({}).expiring.empty());
  now += 1s;
  const Scaling scaling = decide({});
  CHECK(scaling.expiring == Names{"short"});
  CHECK(scaling.idle.empty());
  CHECK(scaling.more == 1);
}

TEST_CASE_FIXTURE(Head, "what an autoscaler's nodes could run is no misfit") {
  const Owner head = add_node("head", cpus(1));
  const auto fits = [&](const Bundle& bundle) {
    return !ask<talk::Room>(head, talk::FindRoom{bundle}).misfit;
  };
  const auto spreads = [&](size_t size) {
    return !ask<talk::Planned>(head, talk::Plan{team(size).bundles, Strategy::strict_spread}).misfit;
  };
  CHECK_FALSE(fits(cpus(4)));
  ask(SetOutlook{{2, cpus(4)}});
  CHECK(fits({.cpus = 4 * one_unit, .memory_bytes = 1 << 30}));
  CHECK_FALSE(fits(cpus(5)));
  CHECK(spreads(3));
  CHECK_FALSE(spreads(4));
  ask(SetOutlook{{0, cpus(4)}});
  CHECK_FALSE(fits(cpus(4)));
}

}  // namespace
}  // namespace rt::control
