#include "layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::gang {
namespace {

constexpr double finest_share = 1e-4;

double cpus_of(const Resources& resources) { return resources.cpus.value_or(0); }
double gpus_of(const Resources& resources) { return resources.gpus.value_or(0); }
double round_down(double amount) { return std::floor(amount / finest_share + 1e-6) * finest_share; }
int times(double has, double needs) { return static_cast<int>(has / needs + 1e-9); }

/// How many devices so many ranks take, given that a fraction cannot span two.
double devices_for(int ranks, double each) {
  if (each >= 1 || each == 0 || ranks * each <= 1) return ranks * each;
  return std::ceil(static_cast<double>(ranks) / times(1, each));
}

int count_slots(int slots, const Node& node) {
  const int gpus = static_cast<int>(gpus_of(node.total));
  if (slots == one_a_gpu || (slots == one_a_device && gpus > 0)) return gpus;
  return slots < 0 ? static_cast<int>(cpus_of(node.total)) : slots;
}

/// `listed` is what the host's own entry says, or 0.
int slots_of(const Request& request, int listed, const Node& node) {
  return listed > 0 ? listed : count_slots(request.slots != 0 ? request.slots : 1, node);
}

/// `room` is what they may have of the node.
Share share_of(const Request& request, const std::string& name, int ranks, const Resources& room) {
  const double even = cpus_of(room) / ranks;
  const double cpus = request.cpus_per_rank.value_or(request.has_own_cluster ? even : std::min(1.0, even));
  double gpus = std::min<double>(std::floor(gpus_of(room)), ranks);
  if (request.gpus_per_rank) gpus = devices_for(ranks, *request.gpus_per_rank);
  if (!request.devices.empty())
    gpus = *std::ranges::max_element(request.devices) == no_device ? 0 : gpus_of(room);
  return {name, ranks, round_down(cpus * ranks), gpus, std::max(1, times(cpus, 1))};
}

void expect_fit(const Share& share, const Node& node) {
  const auto expect = [&](double needs, double has, const char* unit, const char* advice) {
    if (needs <= has + finest_share / 2) return;
    throw Failure(fmt::format("{} on {} would need {}, and it has {:g}\n  {}", counted(share.ranks, "rank"),
                              node.name, counted(needs, unit), has, advice));
  };
  expect(share.cpus, cpus_of(node.total), "CPU", "lower --cpus-per-rank");
  expect(share.gpus, gpus_of(node.total), "GPU", "lower --gpus-per-rank: a fraction shares a device");
}

/// The scheduler places these, and so an autoscaler sees them.
std::vector<Share> anywhere(const Request& request, const std::vector<Node>& nodes) {
  const Node& largest = *std::ranges::max_element(
      nodes, {}, [](const Node& node) { return std::pair(gpus_of(node.total), cpus_of(node.total)); });
  if (request.slots != 0) {
    const int slots = count_slots(request.slots, largest);
    if (slots == 0)
      throw Failure(fmt::format("no node has a {}, so --nproc-per-node gives no rank",
                                request.slots == one_a_gpu ? "GPU" : "CPU"));
    std::vector<Share> shares;
    for (int left = request.max_ranks > 0 ? request.max_ranks : slots * std::max(1, request.max_nodes);
         left > 0; left -= slots)
      shares.push_back(share_of(request, "", std::min(left, slots), largest.total));
    return shares;
  }
  Resources all{0, 0, 0};
  for (const Node& node : nodes)
    all = {cpus_of(all) + cpus_of(node.total), 0, gpus_of(all) + gpus_of(node.total)};
  const auto ranks = static_cast<double>(request.max_ranks);
  const auto even = [&](double has) {
    return has < 1 ? 0 : round_down(1 / std::ceil(ranks / std::floor(has)));
  };
  const double cpus = request.cpus_per_rank.value_or(cpus_of(all) < 1 ? 1 : even(cpus_of(all)));
  return std::vector<Share>(
      request.max_ranks,
      {"", 1, cpus, request.gpus_per_rank.value_or(even(gpus_of(all))), std::max(1, times(cpus, 1))});
}

/// With no list of hosts, an elastic gang takes what is free.
int free_slots(const Request& request, const Node& node) {
  if (request.is_discovered) {
    const auto label = node.labels.find(slots_label);
    return label == node.labels.end() ? 0 : slots_of(request, std::stoi(label->second), node);
  }
  int fit = times(cpus_of(node.free), std::max(request.cpus_per_rank.value_or(1), finest_share));
  if (const double each = request.gpus_per_rank.value_or(0); each > 0)
    fit = std::min(fit, times(gpus_of(node.free), each));
  if (request.slots == 0) return fit;
  const int slots = count_slots(request.slots, node);
  const bool is_idle = cpus_of(node.free) > 0 && cpus_of(node.free) >= cpus_of(node.total);
  return fit >= slots || (is_idle && !request.cpus_per_rank && !request.gpus_per_rank) ? slots : 0;
}

/// Each node that may be used, with its slots.
std::vector<std::pair<const Node*, int>> candidates(const Request& request, const std::vector<Node>& nodes) {
  std::vector<std::pair<const Node*, int>> found;
  for (const HostSlots& host : request.hosts) {
    const auto node = std::ranges::find(nodes, host.node, &Node::name);
    if (node != nodes.end()) {
      found.emplace_back(&*node, slots_of(request, host.slots, *node));
    } else if (!request.is_elastic) {
      throw Failure(
          fmt::format("the cluster has no live node `{}`\n  `rt list nodes` shows its nodes", host.node));
    }
  }
  if (!request.hosts.empty()) return found;
  for (const Node& node : nodes) found.emplace_back(&node, free_slots(request, node));
  return found;
}

}  // namespace

int ranks_in(const std::vector<Share>& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0,
                         [](int sum, const Share& share) { return sum + share.ranks; });
}

std::vector<Share> lay_out(const Request& request, std::vector<Node> nodes, const std::vector<Share>& earlier,
                           const std::vector<Node>& future_nodes) {
  if (request.hosts.empty() && !request.is_elastic) {
    nodes.insert(nodes.end(), future_nodes.begin(), future_nodes.end());
    return anywhere(request, nodes);
  }
  const auto place_before = [&](const Node& node) {
    return std::ranges::find(earlier, node.name, &Share::node) - earlier.begin();
  };
  std::ranges::sort(nodes, {}, [&](const Node& node) { return std::pair(place_before(node), node.name); });
  for (const Share& held : earlier) {
    const auto node = std::ranges::find(nodes, held.node, &Node::name);
    if (node == nodes.end()) continue;
    node->free.cpus = std::min(cpus_of(node->total), cpus_of(node->free) + held.cpus);
    node->free.gpus = std::min(gpus_of(node->total), gpus_of(node->free) + held.gpus);
  }
  std::vector<Share> shares;
  int left = request.max_ranks > 0 ? request.max_ranks : INT32_MAX;
  for (const auto& [node, slots] : candidates(request, nodes)) {
    if (left == 0 || (request.max_nodes > 0 && std::ssize(shares) == request.max_nodes)) break;
    if (slots == 0 && !request.is_elastic)
      throw Failure(fmt::format("{} has no {}, so --nproc-per-node gives it no rank", node->name,
                                request.slots == one_a_gpu ? "GPU" : "CPU"));
    if (slots == 0) continue;
    // Each of the nodes that --nnodes asks for gets a rank.
    const int kept = std::clamp<int>(request.min_nodes - 1 - std::ssize(shares), 0, left - 1);
    shares.push_back(share_of(request, node->name, std::min(slots, left - kept),
                              request.hosts.empty() && !request.is_discovered ? node->free : node->total));
    expect_fit(shares.back(), *node);
    left -= shares.back().ranks;
  }
  const int least = std::max({1, request.min_ranks, earlier.empty() ? request.first_ranks : 0});
  if (ranks_in(shares) >= least && std::ssize(shares) >= request.min_nodes) return shares;
  if (request.is_elastic) return {};
  throw Failure(
      fmt::format("the hosts have {} on {}, which is too few\n  add hosts or slots, or lower -np or --nnodes",
                  counted(ranks_in(shares), "slot"), counted(shares.size(), "node")));
}

std::vector<std::vector<std::string>> deal_gpus(const Request& request, const Share& share, int first_rank,
                                                const std::vector<std::string>& granted) {
  std::vector<std::vector<std::string>> dealt(share.ranks);
  const auto count = static_cast<int>(granted.size());
  for (int i = 0; i < share.ranks; ++i) {
    if (!request.devices.empty()) {
      const int rank = first_rank + i;
      const int device = request.devices[rank % request.devices.size()];
      if (device >= count)
        throw Failure(fmt::format("--devices puts rank {} on GPU {}, but {} has {}", rank, device, share.node,
                                  counted(count, "GPU")));
      if (device != no_device) dealt[i] = {granted[device]};
    } else if (count > 0) {
      const int each = std::max(1, count / share.ranks);
      const auto first = granted.begin() + i * count / share.ranks;
      dealt[i].assign(first, first + each);
    }
  }
  return dealt;
}

}  // namespace rt::gang
