#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <rt/api/errors.hpp>
#include <rt/federated/data.hpp>

#include "chance.hpp"

namespace rt::federated {
namespace {

void deal_by_shares(const std::vector<uint32_t>& samples, const Split& how, Chance& chance,
                    std::vector<uint32_t>& owners) {
  std::gamma_distribution<double> gamma(*how.alpha);
  std::vector<double> ends(how.clients);
  double sum = 0;
  for (double& end : ends) end = sum += gamma(chance) + 1e-300;
  for (size_t i = 0, client = 0; i < samples.size(); ++i) {
    while (client + 1 < ends.size() &&
           ends[client] < sum * (static_cast<double>(i) + 0.5) / static_cast<double>(samples.size()))
      ++client;
    owners[samples[i]] = client;
  }
}

/// Each takes a sample from one that has several.
void feed_the_empty(const std::vector<uint32_t>& order, uint32_t clients, std::vector<uint32_t>& owners) {
  std::vector<uint32_t> counts(clients);
  for (const uint32_t owner : owners) ++counts[owner];
  auto next = order.begin();
  for (uint32_t client = 0; client < clients; ++client) {
    if (counts[client] > 0) continue;
    while (counts[owners[*next]] < 2) ++next;
    --counts[std::exchange(owners[*next], client)];
  }
}

}  // namespace

void split(Rows& rows, const Split& how) {
  if (how.clients == 0 || how.clients > rows.size())
    throw InvalidArgument("cannot split " + std::to_string(rows.size()) + " samples among " +
                          std::to_string(how.clients) + " clients\n  lower --clients");
  if (how.alpha && (std::isnan(*how.alpha) || *how.alpha <= 0 || rows.labels.empty()))
    throw InvalidArgument("a Dirichlet split needs labels, and an alpha above 0");
  Chance chance(how.seed, For::split);
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  chance.shuffle(order);
  rows.owners.resize(order.size());
  for (size_t i = 0; i < order.size(); ++i) rows.owners[order[i]] = i % how.clients;
  if (!how.alpha) return;
  std::map<int32_t, std::vector<uint32_t>> by_class;
  for (const uint32_t row : order) by_class[rows.labels[row]].push_back(row);
  for (const auto& [label, samples] : by_class) deal_by_shares(samples, how, chance, rows.owners);
  feed_the_empty(order, how.clients, rows.owners);
}

}  // namespace rt::federated
