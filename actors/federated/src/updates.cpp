#include "updates.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace rt::federated {
namespace {

/// Steps of 1.5e-11, and totals of up to 1.3e8.
constexpr double unit = 0x1p36;
constexpr double largest_total = 0x1p62 / unit * 2 - 1;

int64_t to_fixed(double value) { return static_cast<int64_t>(value * unit + std::copysign(0.5, value)); }

class BitWriter {
 public:
  void put(uint32_t value, int bits) {
    pending_ |= uint64_t{value} << count_;
    for (count_ += bits; count_ >= 8; count_ -= 8, pending_ >>= 8) bytes_ += static_cast<char>(pending_);
  }
  std::string finish() && { return put(0, 7), std::move(bytes_); }

 private:
  std::string bytes_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : next_(bytes.begin()) {}
  uint32_t get(int bits) {
    for (; count_ < bits; count_ += 8) pending_ |= uint64_t{static_cast<uint8_t>(*next_++)} << count_;
    count_ -= bits;
    return static_cast<uint32_t>(std::exchange(pending_, pending_ >> bits) & ((uint64_t{1} << bits) - 1));
  }

 private:
  std::string_view::iterator next_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

/// Values that are no larger are not sent.
float threshold_of(std::span<const float> layer, double sparsity) {
  const auto unsent = static_cast<size_t>(sparsity * static_cast<double>(layer.size()));
  if (unsent == 0) return -1;
  std::vector<float> sizes(layer.size());
  std::ranges::transform(layer, sizes.begin(), [](float value) { return std::abs(value); });
  std::ranges::nth_element(sizes, sizes.begin() + static_cast<ptrdiff_t>(unsent) - 1);
  return sizes[unsent - 1];
}

void add_to(std::vector<int64_t>& totals, std::span<const float> update, double weight) {
  totals.resize(update.size());
  for (size_t i = 0; i < update.size(); ++i) totals[i] += to_fixed(update[i] * weight);
}

}  // namespace

void clip(std::span<float> update, double length) {
  double squares = 0;
  for (const double value : update) squares += value * value;
  if (squares <= length * length) return;
  const double factor = length / std::sqrt(squares);
  for (float& value : update) value = static_cast<float>(value * factor);
}

std::string encode(std::span<const float> update, std::span<const int64_t> layers, const Quantisation& how,
                   Chance chance) {
  BitWriter out;
  const double top = (1 << how.bits) - 1;
  for (const int64_t size : layers) {
    const std::span<const float> layer = std::exchange(update, update.subspan(size)).first(size);
    if (layer.empty()) continue;
    const auto [low, high] = std::ranges::minmax(layer);
    for (const float end : {low, high}) out.put(std::bit_cast<uint32_t>(end), 32);
    const float threshold = threshold_of(layer, how.sparsity);
    const double scale = high > low ? top / (double{high} - low) : 0;
    for (const float value : layer) {
      const bool is_sent = std::abs(value) > threshold;
      if (how.sparsity > 0) out.put(is_sent ? 1 : 0, 1);
      if (is_sent)
        out.put(static_cast<uint32_t>(std::min(top, (double{value} - low) * scale + chance.fraction())),
                how.bits);
    }
  }
  return std::move(out).finish();
}

std::vector<float> decode(std::string_view bytes, std::span<const int64_t> layers, const Quantisation& how) {
  BitReader in(bytes);
  std::vector<float> update;
  for (const int64_t size : layers) {
    if (size == 0) continue;
    const double low = std::bit_cast<float>(in.get(32));
    const double step = (std::bit_cast<float>(in.get(32)) - low) / ((1 << how.bits) - 1);
    for (int64_t i = 0; i < size; ++i)
      update.push_back(
          how.sparsity > 0 && in.get(1) == 0 ? 0 : static_cast<float>(low + step * in.get(how.bits)));
  }
  return update;
}

size_t Arithmetic::size() const { return std::accumulate(layers.begin(), layers.end(), int64_t{0}); }

bool Arithmetic::can_add(std::span<const float> update, double weight) const {
  const double share = largest_total / static_cast<double>(most_terms);
  if (std::isnan(weight) || weight < 0 || weight > share) return false;
  const auto largest = static_cast<float>(std::min(share / weight, 1e30));
  // Counted, and not searched, so that it is vectorised.
  size_t fitting = 0;
  for (const float value : update) fitting += std::abs(value) < largest ? 1 : 0;
  return fitting == update.size();
}

void Sum::add(std::span<const float> update, double weight) {
  add_to(totals, update, weight);
  total_weight += to_fixed(weight);
}

void Sum::add(Encoded update, const Arithmetic& arithmetic) {
  const int64_t weight = to_fixed(update.weight);
  add(Sum{{}, {std::move(update)}, weight}, arithmetic);
}

void Sum::add(Sum other, const Arithmetic& arithmetic) {
  if (totals.empty()) std::swap(totals, other.totals);
  for (size_t i = 0; i < other.totals.size(); ++i) totals[i] += other.totals[i];
  std::ranges::move(other.encoded, std::back_inserter(encoded));
  total_weight += other.total_weight;
  if (bytes() > arithmetic.size() * sizeof(int64_t)) settle(arithmetic);
}

void Sum::settle(const Arithmetic& arithmetic) {
  for (const Encoded& each : std::exchange(encoded, {})) {
    std::vector<float> update = decode(each.bytes, arithmetic.layers, arithmetic.quantisation);
    if (arithmetic.clip > 0) clip(update, arithmetic.clip);
    add_to(totals, update, each.weight);
  }
}

size_t Sum::bytes() const {
  size_t all = totals.size() * sizeof(int64_t);
  for (const Encoded& each : encoded) all += each.bytes.size();
  return all;
}

std::vector<double> Sum::finish(const Arithmetic& arithmetic) && {
  settle(arithmetic);
  std::vector<double> sums(arithmetic.size() + 1);
  for (size_t i = 0; i < totals.size(); ++i) sums[i] = static_cast<double>(totals[i]) / unit;
  sums.back() = static_cast<double>(total_weight) / unit;
  return sums;
}

}  // namespace rt::federated
