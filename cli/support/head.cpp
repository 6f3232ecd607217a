#include "support/head.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/failure.hpp"
#include "network/probe.hpp"
#include "support/hosts_record.hpp"
#include "support/joined_home.hpp"

namespace rt::cli {
namespace {

std::optional<service::ClusterInfo> head_elsewhere(const service::Home& home) {
  const std::optional<HostsRecord> record = HostsRecord::read(home);
  if (!record) return std::nullopt;
  const service::Endpoint head = service::Endpoint::parse(record->address);
  const network::Reach reach = network::probe({{head.host, head.port}}, 5s).at(0);
  if (reach.succeeded()) return service::ClusterInfo{record->address};
  if (record->has_expired()) return std::nullopt;
  throw Failure(
      fmt::format("the head that `rt up` started does not answer at {}: {}\n  `rt down` removes what is left "
                  "of that cluster",
                  record->address, reach.error));
}

}  // namespace

std::optional<service::ClusterInfo> find_head(const service::Home& home) {
  const char* address = std::getenv("RT_ADDRESS");
  if (address == nullptr || *address == '\0') {
    const std::optional<service::ClusterInfo> own = service::find_cluster(home);
    return own ? own : head_elsewhere(home);
  }
  service::ClusterInfo named;
  try {
    named.address = service::Endpoint::parse(address).text();
  } catch (const Failure& failure) {
    throw Failure(std::string("cannot read RT_ADDRESS: ") + failure.what());
  }
  const std::optional<service::ClusterInfo> own = service::find_cluster(home);
  return own && own->address == named.address ? own : named;
}

service::ClusterInfo expect_head(const service::Home& home) {
  const std::optional<service::ClusterInfo> head = find_head(home);
  if (!head) {
    if (const std::optional<std::string> rejoin = command_to_rejoin(home)) {
      throw Failure(
          fmt::format("the node of {} had joined a cluster, and is no longer running\n"
                      "  join again with `{}`, or set RT_ADDRESS to reach the head without a node",
                      home.path(), *rejoin));
    }
    throw Failure(
        fmt::format("no cluster is running in {}\n  start one with `rt start --head`", home.path()));
  }
  return *head;
}

}  // namespace rt::cli
