#include "deal.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace rt::boosting {
namespace {

struct Hand {
  std::deque<Cut> cuts;
  size_t rows = 0;

  void add(const Cut& cut) {
    cuts.push_back(cut);
    rows += cut.count;
  }

  /// Moves its first `count` rows to `other`.
  void pass(size_t count, Hand& other) {
    rows -= count;
    while (count > 0) {
      Cut& cut = cuts.front();
      const size_t taken = std::min(count, cut.count);
      other.add({cut.pile, cut.first, taken});
      cut = {cut.pile, cut.first + taken, cut.count - taken};
      count -= taken;
      if (cut.count == 0) cuts.pop_front();
    }
  }
};

}  // namespace

std::vector<std::vector<Cut>> deal(std::span<const Pile> piles, std::span<const std::string> workers) {
  std::map<std::string, Hand> stocks;
  size_t rows = 0;
  for (size_t i = 0; i < piles.size(); ++i) {
    if (piles[i].rows > 0) stocks[piles[i].node].add({i, 0, piles[i].rows});
    rows += piles[i].rows;
  }
  std::map<std::string, size_t> still_to_serve;
  for (const std::string& node : workers) ++still_to_serve[node];
  std::vector<Hand> hands(workers.size());
  for (size_t i = 0; i < hands.size(); ++i) {
    Hand& stock = stocks[workers[i]];
    stock.pass(stock.rows / still_to_serve[workers[i]]--, hands[i]);
  }

  const size_t mean = rows / hands.size();
  const auto lightest = [&]() -> Hand& { return *std::ranges::min_element(hands, {}, &Hand::rows); };
  for (auto& [node, stock] : stocks) {
    while (stock.rows > 0) {
      Hand& hand = lightest();
      stock.pass(std::clamp<size_t>(mean - hand.rows, 1, stock.rows), hand);
    }
  }
  while (2 * lightest().rows < mean) {
    Hand& light = lightest();
    Hand& heavy = *std::ranges::max_element(hands, {}, &Hand::rows);
    heavy.pass(std::min(mean - light.rows, heavy.rows - mean), light);
  }

  std::vector<std::vector<Cut>> dealt;
  dealt.reserve(hands.size());
  for (const Hand& hand : hands) dealt.emplace_back(hand.cuts.begin(), hand.cuts.end());
  return dealt;
}

}  // namespace rt::boosting
