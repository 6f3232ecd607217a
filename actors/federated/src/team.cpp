#include "team.hpp"

#include <algorithm>
#include <numeric>

#include "common/words.hpp"

namespace rt::federated {
namespace {

constexpr int max_workers = 4096;

int seats_for(const Resources& bundle, const std::vector<Node>& nodes, Resources Node::*room) {
  int seats = 0;
  for (const Node& node : nodes) seats += copies_that_fit(bundle, node.*room, max_workers);
  return std::min(seats, max_workers);
}

}  // namespace

Staffing settle(Staffing wanted, int64_t clients_per_round) {
  std::vector<Node> nodes = rt::nodes();
  // An autoscaler is asked only for what the user names, or for one node.
  if (const std::vector<Node> future = rt::future_nodes();
      wanted.workers || seats_for({.cpus = wanted.cpus}, nodes, &Node::total) == 0)
    nodes.insert(nodes.end(), future.begin(),
                 wanted.workers || future.empty() ? future.end() : future.begin() + 1);
  const int most = static_cast<int>(std::min<int64_t>(wanted.workers.value_or(max_workers),
                                                      wanted.workers ? max_workers : clients_per_round));
  if (!wanted.gpus) {
    std::vector<Node> with_gpus = nodes;
    std::erase_if(with_gpus, [](const Node& node) { return node.total.gpus.value_or(0) < 1; });
    const int gpus = seats_for({.gpus = 1}, with_gpus, &Node::total);
    const int workers = std::min(most, seats_for({.cpus = wanted.cpus}, with_gpus, &Node::total));
    wanted.gpus = workers == 0 ? 0 : std::floor(1e4 / std::ceil(static_cast<double>(workers) / gpus)) / 1e4;
  }
  const Resources bundle{.cpus = wanted.cpus, .gpus = wanted.gpus};
  const int seats = seats_for(bundle, nodes, &Node::total);
  if (seats == 0) {
    Resources largest{.cpus = 0, .gpus = 0};
    for (const Node& node : nodes)
      largest = {.cpus = std::max(largest.cpus, node.total.cpus),
                 .gpus = std::max(largest.gpus, node.total.gpus)};
    throw Unschedulable(common::printed(
        "no node can hold a worker: it needs %g CPUs and %g GPUs, and the most that a node has is %g and "
        "%g\n  lower --cpus-per-worker or --gpus-per-worker, or add a node",
        wanted.cpus, wanted.gpus.value_or(0), largest.cpus.value_or(0), largest.gpus.value_or(0)));
  }
  const int free = seats_for(bundle, nodes, &Node::free);
  wanted.workers = std::min(most, wanted.workers ? seats : std::max(free, 1));
  return wanted;
}

Team::Team(const Ref<Kit>& kit, const Staffing& staffing)
    : group_(rt::with({.cpus = staffing.cpus, .gpus = staffing.gpus, .spread = true})
                 .spawn_group<Worker>(staffing.workers.value(), kit)),
      members_(rt::get(group_.call<&Worker::introduce>())) {
  for (size_t rank = 0; rank < size(); ++rank) on_node_[members_[rank].node].push_back(rank);
}

std::vector<std::vector<size_t>> Team::deal(const std::vector<Stretch>& stretches) const {
  std::vector<size_t> order(stretches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) { return stretches[index].count; });
  std::vector<std::vector<size_t>> dealt(size());
  std::vector<uint64_t> loads(size());
  for (const size_t index : order) {
    const std::vector<size_t>& neighbours = on_node_.at(members_[stretches[index].shard % size()].node);
    const size_t rank = *std::ranges::min_element(neighbours, {}, [&](size_t each) { return loads[each]; });
    loads[rank] += stretches[index].count;
    dealt[rank].push_back(index);
  }
  return dealt;
}

std::vector<Harvest> Team::play(const Ref<std::vector<float>>& weights, const Call& call,
                                std::vector<Turn> turns) const {
  std::vector<Stretch> stretches;
  stretches.reserve(turns.size());
  for (const Turn& turn : turns) stretches.push_back(turn.samples);
  const std::vector<std::vector<size_t>> dealt = deal(stretches);
  std::vector<Ref<Harvest>> harvests;
  std::vector<Ref<void>> all;
  const std::string here = context().node;
  for (const auto& [node, ranks] : on_node_) {
    std::vector<Ref<Harvest>> of_node;
    for (const size_t rank : ranks) {
      std::vector<Turn> own;
      for (const size_t index : dealt[rank]) own.push_back(turns[index]);
      if (own.empty()) continue;
      all.push_back(of_node.emplace_back(group_[rank].call<&Worker::play>(weights, call, own)).ready());
    }
    if (of_node.size() > 1 && node != here) of_node = {group_[ranks[0]].call<&Worker::merge>(of_node)};
    harvests.insert(harvests.end(), of_node.begin(), of_node.end());
  }
  // A death then shows as itself, and not as the failure of a merge.
  rt::get(all);
  return rt::get(harvests);
}

Tally Team::evaluate(const Ref<std::vector<float>>& weights, const std::vector<Stretch>& parts) const {
  const std::vector<std::vector<size_t>> dealt = deal(parts);
  std::vector<Ref<std::vector<Tally>>> asked;
  for (size_t rank = 0; rank < size(); ++rank) {
    std::vector<Stretch> own;
    for (const size_t index : dealt[rank]) own.push_back(parts[index]);
    asked.push_back(group_[rank].call<&Worker::evaluate>(weights, own));
  }
  const std::vector<std::vector<Tally>> answers = rt::get(asked);
  std::vector<Tally> in_order(parts.size());
  for (size_t rank = 0; rank < size(); ++rank) {
    for (size_t i = 0; i < dealt[rank].size(); ++i) in_order[dealt[rank][i]] = answers[rank][i];
  }
  Tally sum;
  for (const Tally& part : in_order)
    sum = {sum.loss + part.loss, sum.right + part.right, sum.answers + part.answers};
  return sum;
}

}  // namespace rt::federated
