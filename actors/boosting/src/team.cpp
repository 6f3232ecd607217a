#include "team.hpp"

#include <algorithm>
#include <sstream>

#include "staffing.hpp"

namespace rt::boosting {
namespace {

std::vector<Pile> piles_of(const Matrix& matrix) {
  std::vector<Pile> piles;
  piles.reserve(matrix.parts.size());
  for (const Part& part : matrix.parts) piles.push_back({part.node, part.rows});
  return piles;
}

std::vector<Room> rooms_of(const std::vector<Node>& nodes, Resources Node::*which) {
  std::vector<Room> rooms;
  rooms.reserve(nodes.size());
  for (const Node& node : nodes)
    rooms.push_back({node.name, (node.*which).cpus.value_or(0), (node.*which).gpus.value_or(0)});
  return rooms;
}

Staffing staff_all(std::span<const Pile> piles, const std::vector<Node>& nodes, const TrainOptions& options) {
  const std::vector<Room> rooms = rooms_of(nodes, &Node::total);
  if (const auto staffing = staff(piles, rooms, options)) return *staffing;
  Room all;
  for (const Room& room : rooms) all = {"", all.cpus + room.cpus, all.gpus + room.gpus};
  std::ostringstream text;
  text << "the cluster has no room for " << counted(options.workers.value_or(1), "worker");
  if (options.cpus_per_worker) text << " of --cpus-per-worker " << *options.cpus_per_worker;
  if (options.gpus_per_worker > 0)
    text << (options.cpus_per_worker ? " and" : " of") << " --gpus-per-worker " << options.gpus_per_worker;
  text << ": its CPUs are " << all.cpus << " and its GPUs " << all.gpus << ", on "
       << counted(nodes.size(), "node") << "; ask for less, or add a node";
  throw std::runtime_error(text.str());
}

void add_to_shares(const Matrix& set, std::span<const std::string> nodes, std::span<Share> shares) {
  std::vector<size_t> places{0};
  for (const Part& part : set.parts) places.push_back(places.back() + part.rows);
  const std::vector<std::vector<Cut>> dealt = deal(piles_of(set), nodes);
  for (size_t rank = 0; rank < dealt.size(); ++rank) {
    std::vector<Piece>& pieces = shares[rank].emplace_back();
    for (const auto& [part, first, count] : dealt[rank])
      pieces.push_back({set.parts[part].blob, first, count, places[part] + first});
  }
}

}  // namespace

void Team::hire(const Matrix& training, const TrainOptions& options) {
  if (options.placement.reservation) {
    const size_t workers =
        std::min<size_t>(options.workers.value_or(options.placement.bundles), training.rows);
    group_ = with({.cpus = options.cpus_per_worker.value_or(1),
                   .gpus = options.gpus_per_worker,
                   .placement = options.placement})
                 .spawn_group<Trainer>(static_cast<int64_t>(workers));
    return;
  }
  const std::vector<Pile> piles = piles_of(training);
  const auto ask_for = [&](const Staffing& staffing) {
    rt::kill(group_);
    group_ = with({.cpus = staffing.cpus,
                   .gpus = options.gpus_per_worker,
                   .node = staffing.node,
                   .spread = staffing.node.empty()})
                 .spawn_group<Trainer>(staffing.workers);
  };
  const Sites sites;
  const Staffing all = staff_all(piles, sites.all(), options);
  ask_for(all);
  // What others hold may never come free. So it soon settles for half of the CPUs, and later for any.
  constexpr int seconds_until_any = 10;
  bool has_settled = false;
  for (int seconds = 1; rt::wait({group_.ready()}, 1, 1.0).ready.empty(); ++seconds) {
    sites.check();
    const auto less = has_settled ? std::nullopt : staff(piles, rooms_of(rt::nodes(), &Node::free), options);
    if (!less || less == all) continue;
    has_settled = seconds >= seconds_until_any || 2 * less->workers * less->cpus >= all.workers * all.cpus;
    if (has_settled) ask_for(*less);
  }
}

void Team::start(std::span<const Matrix> sets, const TrainOptions& options, const Orders& orders) {
  hire(sets[0], options);
  const std::vector<std::string> nodes = rt::get(group_.call<&Trainer::node>());
  std::vector<Share> shares(group_.size());
  for (const Matrix& set : sets) add_to_shares(set, nodes, shares);
  const Ref<Orders> shared = rt::put(orders);
  std::vector<Ref<void>> started;
  for (size_t rank = 0; rank < shares.size(); ++rank)
    started.push_back(group_[rank].call<&Trainer::start>(shared, shares[rank]));
  rt::get(started);
  asked_ = group_.call<&Trainer::news>();
}

News Team::next() {
  std::vector<Ref<News>> awaited = asked_;
  std::erase(awaited, Ref<News>());
  const auto answered = std::ranges::find(asked_, rt::wait(awaited).ready.at(0));
  News news = rt::get(*answered);
  if (news.error) {
    // If it only lost its link to a worker that has died, this throws that instead.
    rt::get(group_.call<&Trainer::node>());
    if (news.is_loss) throw Loss(*news.error);
    throw std::runtime_error(*news.error);
  }
  if (news.finished) finished_ = std::exchange(news.finished, {});
  if (news.is_last && ++workers_done_ == size()) news.finished = std::exchange(finished_, {});
  // A call that was still open when the team ends would show as a failure.
  *answered = news.is_last ? Ref<News>() : group_[answered - asked_.begin()].call<&Trainer::news>();
  return news;
}

}  // namespace rt::boosting
