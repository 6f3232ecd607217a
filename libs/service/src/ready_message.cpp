#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "service/cluster_file.hpp"
#include "service/sign_in.hpp"
#include "service/sockets.hpp"
#include "service/terminal_text.hpp"

namespace rt::service {
namespace {

/// More addresses than this would bury the rest of the message.
constexpr size_t max_other_addresses = 6;

std::string join_from_this_host(const Home& home, const ClusterInfo& info) {
  return fmt::format("Add a node here: RT_HOME={} rt start --address {} --token-file {}\n",
                     shell_word(home.path() + "-2"), shell_word(info.address), shell_word(home.token_file()));
}

std::string join_from_elsewhere(const Home& home, const ClusterInfo& info, const Endpoint& bound) {
  std::vector<std::string> hosts;
  for (const Interface& each : bound.is_wildcard() ? interfaces() : std::vector<Interface>{{"", bound.host}})
    hosts.push_back(each.address);
  if (hosts.empty()) return join_from_this_host(home, info);
  const uint16_t port = Endpoint::parse(info.address).port;
  const std::string& host = hosts.front();
  const bool is_ipv6 = host.find(':') != std::string::npos;
  std::string text = fmt::format(
      "To add a node, run on its host:\n"
      "  scp -p {} rt-token\n"
      "  rt start --address {} --token-file rt-token\n",
      shell_word(fmt::format("{}:{}", is_ipv6 ? "[" + host + "]" : host, home.token_file())),
      shell_word(Endpoint{host, port}.text()));
  hosts.erase(hosts.begin());
  if (hosts.size() > max_other_addresses) hosts.resize(max_other_addresses);
  if (!hosts.empty()) text += fmt::format("This host also answers at {}.\n", join_with_and(hosts));
  return text;
}

std::string head_message(const Home& home, const ClusterInfo& info) {
  const Endpoint bound = Endpoint::parse(info.raylet_address);
  return fmt::format(
      "The head is running. {}\n"
      "  address     {}\n"
      "  node port   {}\n"
      "  dashboard   {}\n"
      "              This link signs one browser in, and `rt dashboard` prints another.\n"
      "  logs        {}\n"
      "\n"
      "{}",
      bound.is_loopback() ? "It admits no other host, since it was started without `--listen ADDRESS|all`."
                          : "It admits other hosts that have its token.",
      info.address, bound.port, info.dashboard_url + make_sign_in_path(home), home.log_folder(),
      bound.is_loopback() ? join_from_this_host(home, info) : join_from_elsewhere(home, info, bound));
}

std::string node_message(const Home& home, const ClusterInfo& info) {
  const Endpoint bound = Endpoint::parse(info.raylet_address);
  return fmt::format(
      "This is node {} of the cluster at {}.{}\n"
      "  node port   {}\n"
      "  logs        {}\n",
      number(info.node), info.address,
      bound.is_loopback() ? " Nodes of other hosts cannot reach it without `--listen all`." : "", bound.port,
      home.log_folder());
}

}  // namespace

std::string ready_message(const Home& home, const ClusterInfo& info) {
  const char* chosen = std::getenv("RT_HOME");
  const std::string prefix =
      chosen != nullptr && *chosen != '\0' ? "RT_HOME=" + shell_word(home.path()) + " " : "";
  return fmt::format(
      "{0}\n"
      "Submit a job:  {1}rt submit job.cpp\n"
      "See its state: {1}rt status\n"
      "Stop it:       {1}rt stop\n",
      info.node == NodeId{} ? head_message(home, info) : node_message(home, info), prefix);
}

}  // namespace rt::service
