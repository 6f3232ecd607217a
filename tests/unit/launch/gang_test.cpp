#include <doctest/doctest.h>

#include <random>

#include "base/text.hpp"
#include "layout.hpp"
#include "report.hpp"
#include "transcript.hpp"
#include "variables.hpp"

namespace rt::gang {
namespace {

Node node(const std::string& name, double cpus, double free_cpus) {
  return {name, {.cpus = cpus}, {.cpus = free_cpus}};
}

std::string shape(const std::vector<Share>& shares) {
  std::string text;
  for (const Share& share : shares) text += share.node + std::to_string(share.ranks);
  return text;
}

TEST_CASE("hosts are filled in their order") {
  const std::vector nodes{node("a", 2, 2), node("b", 2, 2)};
  CHECK(shape(lay_out({.hosts = {{"b", 3}, {"a", 3}}, .min_ranks = 4, .max_ranks = 4}, nodes)) == "b3a1");
  CHECK_THROWS_WITH(lay_out({.hosts = {{"c", 1}}}, nodes), doctest::Contains("no live node `c`"));
}

TEST_CASE("an elastic gang takes what is free, counts what it holds, and keeps rank 0 where it is") {
  const Request request{.min_ranks = 2, .max_ranks = 5, .is_elastic = true};
  CHECK(lay_out(request, {node("a", 4, 1)}).empty());
  const std::vector<Share> first = lay_out(request, {node("a", 4, 0), node("b", 4, 3)});
  CHECK(shape(first) == "b3");
  CHECK(shape(lay_out(request, {node("a", 4, 4), node("b", 4, 0)}, first)) == "b3a2");
}

TEST_CASE("on hosts of unequal size, a cross rank counts only the hosts that have that local rank") {
  std::vector<HostRanks> hosts{{"a", "10.0.0.1", "eth1", true}, {"b"}, {"c"}};
  hosts[0].ranks.resize(2);
  hosts[1].ranks.resize(1);
  hosts[2].ranks.resize(2);
  const std::vector<Variables> all = variables_for(hosts, {});
  const auto& last = all.at(4).set;
  CHECK(last.at("HOROVOD_CROSS_RANK") + last.at("HOROVOD_CROSS_SIZE") + last.at("GROUP_RANK") +
            last.at("ROLE_WORLD_SIZE") ==
        "1225");
  CHECK(last.at("MASTER_ADDR") == "10.0.0.1");
  CHECK(all[0].defaults.at("NCCL_SOCKET_IFNAME") == "=eth1");
}

TEST_CASE("a report puts the cause before its echoes, though they exited sooner") {
  const Report report = write_report(
      {{0, "a", 1, "exited with status 1", {"RuntimeError: Connection closed by peer [10.0.0.2]:41"}},
       {2, "b", 7, "exited with status 7", {"epoch 2", "[rank2]: KeyError: 'x'"}},
       {1, "a", 1, "exited with status 1", {"RuntimeError: [gloo/pair.cc:589] Connection reset by peer"}},
       {3, "b", 7, "exited with status 7", {"[rank3]: KeyError: 'x'", ""}}},
      {4, 5, 6, 9});
  CHECK(report.status == 7);
  CHECK(report.text ==
        "rank 2 on b failed first: it exited with status 7\n  | epoch 2\n  | [rank2]: KeyError: 'x'\n  rank "
        "3 on b had the same error\n"
        "then ranks 0-1 on a lost a peer\n  | RuntimeError: Connection closed by peer [10.0.0.2]:41\nranks "
        "4-6,9 were stopped\n");
}

TEST_CASE("a rank's own broken pipe is no echo") {
  CHECK(write_report({{0, "a", 4, "exited with status 4", {"BrokenPipeError: Broken pipe"}},
                      {1, "a", 3, "exited with status 3"}},
                     {})
            .status == 4);
}

TEST_CASE("standard error is folded across ranks, and a progress bar needs no end of line") {
  std::string printed;
  Transcript transcript([&](bool, std::string_view text) { printed += text; }, true);
  const Instant now;
  transcript.add(now, 0, true, "old\nold\n");
  transcript.add(now, 1, true, "old\n");
  transcript.add(now, 1, false, "\r10%\r20%");
  CHECK(printed == "[1] 10%\r");
  transcript.print_due(now + Transcript::hold_time);
  CHECK(printed == "[1] 10%\r[0-1] old\n[0] old\n");
}

TEST_CASE("folding loses no line, and keeps each rank's in order") {
  std::mt19937 random(7);
  std::string printed;
  Transcript transcript([&](bool, std::string_view text) { printed += text; }, true);
  std::map<char, std::string> written;
  Instant now;
  for (int i = 0; i < 5000; ++i) {
    // Even ranks form no ranges.
    const int rank = static_cast<int>(random() % 4) * 2;
    const std::string line(1, static_cast<char>('a' + random() % 3));
    written[static_cast<char>('0' + rank)] += line;
    transcript.add(now, rank, true, line + "\n");
    transcript.print_due(now += random() % 100 * 1ms);
  }
  transcript.finish();
  std::map<char, std::string> read;
  for (const std::string& line : split(trim(printed), '\n')) {
    for (size_t i = 1; i < line.find(']'); i += 2) read[line[i]] += line.back();
  }
  CHECK(read == written);
  CHECK(split(printed, '\n').size() < 4000);
}

}  // namespace
}  // namespace rt::gang
