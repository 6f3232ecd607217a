#include <doctest/doctest.h>

#include "base/failure.hpp"
#include "launch/host_list.hpp"
#include "launch/slurm.hpp"
#include "network/survey.hpp"

namespace rt::launch {
namespace {

using Hosts = std::vector<Host>;
using doctest::Contains;

TEST_CASE("a list of hosts has users, slots and IPv6 addresses, and a repeat adds up") {
  CHECK(parse_hosts("a:2, ada@b ,[fd00::1]:4,fd00::2,a:1,") ==
        Hosts{{"a", 3}, {"ada@b"}, {"fd00::1", 4}, {"fd00::2"}});
  for (const char* bad :
       {"", "a:", "a:0", "a:-1", "a:99999", ":2", "a b", "-x", "u@-x", "a;b", "$(x)", "u@a,v@a"})
    CHECK_THROWS_AS(parse_hosts(bad), Failure);
}

TEST_CASE("a hostfile reads the same however it was saved") {
  const Hosts hosts{{"a", 2}, {"b", 4}, {"c", 2}};
  for (const char* text :
       {"a slots=2\nb:4\nc\nc",
        "\xef\xbb\xbf# mine\r\n a\tslots = 2 max_slots=8\r\n\r\nb:4 # big\r\nc max-slots=2\r\n",
        "a\xc2\xa0slots=2\rb:4\rc:2\r"})
    CHECK(parse_host_lines(text, "file") == hosts);
  CHECK(parse_host_lines(std::string_view("\xff\xfe"
                                          "a\0:\0"
                                          "2\0\r\0\n\0",
                                          12),
                         "file") == Hosts{{"a", 2}});
  CHECK_THROWS_WITH(parse_host_lines("a\n\nb gpus=2\n", "file"),
                    Contains("file, line 3: `gpus` is not known"));
  CHECK_THROWS_WITH(read_hostfile("/dev/zero"), Contains("is over 1 MiB"));
  CHECK_THROWS_WITH(read_hostfile("/dev/null"), Contains("names no host"));
}

TEST_CASE("Slurm's counts and times are read") {
  CHECK(parse_cpus_per_node("8(x2),4") == std::vector<uint32_t>{8, 8, 4});
  CHECK(parse_slurm_time("4:05") == 245s);
  CHECK(parse_slurm_time("2-03:00:01") == 51h + 1s);
  CHECK_FALSE(parse_slurm_time("UNLIMITED"));
}

TEST_CASE("a probe tells its host from another that has the address") {
  const network::Greeter greeter({service::loopback_host, 0}, "mine", "");
  const auto reaches = network::probe({{service::loopback_host, greeter.port(), "mine", 0},
                                       {service::loopback_host, greeter.port(), "other", 1}},
                                      60s);
  CHECK(reaches[0].from == service::loopback_host);
  CHECK(reaches[1].error == "something else answers there");
}

TEST_CASE("a survey takes the network that all hosts share, though the first prefers another") {
  const std::vector<network::Site> sites{{"a", {"a", {{"fast", "10.1.0.1"}, {"slow", "10.2.0.1"}}}, {1}},
                                         {"b", {"b", {{"ib0", "10.1.0.2"}, {"eth0", "10.2.0.2"}}}, {1}},
                                         {"c", {"c", {{"ens3", "10.2.0.3"}}}, {1}}};
  const auto chosen = network::survey(sites, [&](const auto& targets) {
    std::vector<std::vector<network::Reach>> reaches(targets.size());
    for (size_t i = 0; i < targets.size(); ++i) {
      for (const network::Target& target : targets[i]) {
        network::Reach& reach = reaches[i].emplace_back(network::Reach{"", "no route"});
        for (const network::Interface& own : sites[i].presence.interfaces) {
          if (own.address.starts_with(target.address.substr(0, 5))) reach = {own.address};
        }
      }
    }
    return reaches;
  });
  CHECK(chosen[0].name + chosen[1].name + chosen[2].name == "sloweth0ens3");
}

}  // namespace
}  // namespace rt::launch
