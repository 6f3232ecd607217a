#include "learners/network/inputs.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <numeric>

namespace rt::learn::learners {
namespace {

constexpr std::uint32_t widest_embedding = 100;
constexpr std::size_t quantile_knots = 256;
/// In standard deviations. A wilder value would swamp the other inputs.
constexpr double farthest = 20;

double normal_quantile(double share) {
  double low = -8;
  double high = 8;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < share ? low : high) = middle;
  }
  return low;
}

/// Equal values share the middle of their ranks.
NumberInput by_quantile(std::uint32_t feature, std::span<const float> sorted) {
  NumberInput input{feature};
  // The knots are even in the normal's terms, which puts many in the tails, where a skewed feature varies
  // most.
  const double reach = -normal_quantile(0.5 / static_cast<double>(sorted.size()));
  for (std::size_t knot = 0; knot <= quantile_knots; ++knot) {
    const double z = reach * (2.0 * static_cast<double>(knot) / quantile_knots - 1);
    const double rank = std::erfc(-z / std::numbers::sqrt2) / 2 * static_cast<double>(sorted.size());
    const float value = sorted[std::min(static_cast<std::size_t>(rank), sorted.size() - 1)];
    if (!input.from.empty() && value == input.from.back()) continue;
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    const auto middle = static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
    input.from.push_back(value);
    input.to.push_back(static_cast<float>(normal_quantile(middle / static_cast<double>(sorted.size()))));
  }
  return input;
}

NumberInput standardised(std::uint32_t feature, const Moments& moments) {
  NumberInput input{feature};
  for (double side : {-farthest, farthest}) {
    const auto end =
        static_cast<float>(std::clamp<double>(moments.mean + side * moments.deviation, -FLT_MAX, FLT_MAX));
    input.from.push_back(end);
    input.to.push_back(moments.deviation > 0 ? static_cast<float>((end - moments.mean) / moments.deviation)
                                             : 0);
  }
  return input;
}

bool is_skewed(std::span<const float> values, const Moments& moments) {
  if (moments.deviation == 0) return false;
  double skewness = 0;
  for (float value : values) {
    const double z = (value - moments.mean) / moments.deviation;
    skewness += z * z * z / static_cast<double>(values.size());
  }
  return std::abs(skewness) > 0.99;
}

CategoryInput category_input(DatasetView data, Rows rows, std::uint32_t feature, std::size_t max_categories) {
  std::vector<std::uint32_t> counts(data.category_count(feature));
  for (std::uint32_t row : rows) {
    if (const float value = data.row(row)[feature]; !std::isnan(value))
      ++counts[static_cast<std::size_t>(value)];
  }
  std::vector<std::uint32_t> commonest(counts.size());
  std::iota(commonest.begin(), commonest.end(), 0);
  std::ranges::stable_sort(commonest, std::greater(),
                           [&](std::uint32_t category) { return counts[category]; });
  CategoryInput input{
      .feature = feature, .vectors = 1, .vector_of_category = std::vector<std::uint32_t>(counts.size())};
  for (std::uint32_t category : commonest) {
    if (counts[category] < 2 || input.vectors > max_categories) break;
    input.vector_of_category[category] = input.vectors++;
  }
  input.width = embedding_width(input.vectors);
  return input;
}

}  // namespace

std::uint32_t embedding_width(std::size_t vectors) {
  return std::min<std::uint32_t>(std::lround(1.6 * std::pow(vectors, 0.56)), widest_embedding);
}

float NumberInput::of(std::span<const float> row) const {
  const float value = row[feature];
  if (std::isnan(value)) return when_missing;
  const std::size_t above = count_under(from, value);
  if (above == 0 || above == from.size()) return above == 0 ? to.front() : to.back();
  const double low = from[above - 1];
  return static_cast<float>(to[above - 1] +
                            (value - low) / (from[above] - low) * (to[above] - to[above - 1]));
}

std::size_t CategoryInput::vector_of(std::span<const float> row) const {
  const float value = row[feature];
  const bool is_known = value >= 0 && value < static_cast<double>(vector_of_category.size());
  return is_known ? vector_of_category[static_cast<std::size_t>(value)] : 0;
}

Inputs::Inputs(DatasetView data, Rows rows, std::size_t max_categories) {
  for (std::uint32_t feature = 0; feature < data.features(); ++feature) {
    if (data.category_count(feature) > 0) {
      categories.push_back(category_input(data, rows, feature, max_categories));
      continue;
    }
    const std::vector<float> sorted = sorted_values(data, rows, feature);
    const Moments moments(sorted);
    numbers.push_back(standardised(feature, moments));
    // A long tail squeezes all other values together, and their quantiles set them apart again.
    if (is_skewed(sorted, moments)) numbers.push_back(by_quantile(feature, sorted));
    // That a value is missing may say more than the value would.
    if (sorted.size() < rows.size()) numbers.push_back({feature, 1, {0}, {0}});
  }
}

void Inputs::write(ModelWriter& writer) const {
  writer.whole(categories.size());
  for (const CategoryInput& input : categories) {
    for (std::uint32_t number : {input.feature, input.width, input.vectors}) writer.whole(number);
    writer.whole(input.vector_of_category.size());
    for (std::uint32_t vector : input.vector_of_category) writer.whole(vector);
  }
  writer.whole(numbers.size());
  for (const NumberInput& input : numbers) {
    writer.whole(input.feature);
    writer.real(input.when_missing);
    writer.reals(input.from);
    writer.reals(input.to);
  }
}

Inputs::Inputs(ModelReader& reader, DatasetView data) : categories(reader.below(data.features() + 1)) {
  for (CategoryInput& input : categories) {
    input = {reader.below(data.features()), reader.below(widest_embedding + 1), reader.count()};
    ModelReader::require(input.vectors > 0);
    input.vector_of_category.resize(reader.count());
    for (std::uint32_t& vector : input.vector_of_category) vector = reader.below(input.vectors);
  }
  numbers.resize(reader.below(3 * data.features() + 1));
  for (NumberInput& input : numbers) {
    input = {reader.below(data.features()), reader.real<float>(), reader.reals(), reader.reals()};
    ModelReader::require(!input.from.empty() && input.from.size() == input.to.size());
  }
}

std::size_t Inputs::embedded_width() const {
  std::size_t width = 0;
  for (const CategoryInput& input : categories) width += input.width;
  return width;
}

std::size_t Inputs::embedding_parameters() const {
  std::size_t count = 0;
  for (const CategoryInput& input : categories) count += std::size_t{input.vectors} * input.width;
  return count;
}

}  // namespace rt::learn::learners
