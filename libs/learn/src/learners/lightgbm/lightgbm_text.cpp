#include "learners/lightgbm/lightgbm_text.hpp"

#include "learners/common/rows.hpp"
#include "learners/common/settings.hpp"
#include "learners/trees/tree.hpp"
#include "messages.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace rt::learn::learners {
namespace {

constexpr auto require = ModelReader::require;

[[noreturn]] void unsupported(std::string_view what) {
  throw Error(cat({"rt cannot store a LightGBM model with ", in_quotes(what), "; leave that parameter out"}));
}

template <class Number>
Number parse(std::string_view text) {
  Number number{};
  require(std::from_chars(text.begin(), text.end(), number).ec == std::errc());
  return number;
}

/// Lines of "name=value", up to an empty one.
class Section {
 public:
  explicit Section(std::string_view text) : lines_(split(text.substr(0, text.find("\n\n")), '\n')) {}

  std::optional<std::string_view> find(std::string_view name) const {
    for (std::string_view line : lines_) {
      if (line.substr(0, line.find('=')) == name) return line.substr(std::min(line.size(), name.size() + 1));
    }
    return {};
  }

  template <class Number>
  std::vector<Number> list(std::string_view name) const {
    std::vector<Number> numbers;
    for (std::string_view item : split(find(name).value_or(""), ' ')) numbers.push_back(parse<Number>(item));
    return numbers;
  }

  template <class Number>
  std::vector<Number> list(std::string_view name, std::size_t size) const {
    std::vector<Number> numbers = list<Number>(name);
    require(numbers.size() == size);
    return numbers;
  }

 private:
  std::vector<std::string_view> lines_;
};

/// LightGBM compares in double precision. This float divides the floats the same way.
float float_at_most(double threshold) {
  const auto nearest = static_cast<float>(std::clamp<double>(threshold, -FLT_MAX, FLT_MAX));
  return nearest > threshold && nearest > -FLT_MAX ? std::nextafter(nearest, -FLT_MAX) : nearest;
}

std::vector<std::uint32_t> set_bits(std::span<const std::uint32_t> words) {
  std::vector<std::uint32_t> bits;
  for (std::uint32_t bit = 0; bit < 32 * words.size(); ++bit) {
    if ((words[bit / 32] >> bit % 32 & 1) != 0) bits.push_back(bit);
  }
  return bits;
}

std::vector<Condition> conditions_of(const Section& section, std::size_t splits) {
  // The bits of a decision type.
  constexpr unsigned categorical = 1, default_left = 2, zero_is_missing = 4, nan_is_missing = 8;
  const auto features = section.list<std::uint32_t>("split_feature", splits);
  const auto thresholds = section.list<double>("threshold", splits);
  const auto types = section.list<unsigned>("decision_type", splits);
  const auto set_starts = section.list<std::uint32_t>("cat_boundaries");
  const auto set_words = section.list<std::uint32_t>("cat_threshold");
  std::vector<Condition> conditions;
  for (std::size_t k = 0; k < splits; ++k) {
    if ((types[k] & categorical) != 0) {
      require(thresholds[k] >= 0 && thresholds[k] + 1 < static_cast<double>(set_starts.size()));
      const auto set = static_cast<std::size_t>(thresholds[k]);
      const std::size_t start = set_starts[set], end = set_starts[set + 1];
      require(start <= end && end <= set_words.size());
      conditions.push_back({features[k], Condition::Test::not_among, true, 0,
                            set_bits(std::span(set_words).subspan(start, end - start))});
      continue;
    }
    if ((types[k] & zero_is_missing) != 0) unsupported("zero_as_missing");
    require(!std::isnan(thresholds[k]));
    // A feature that was never missing in training takes a missing value for 0.
    const bool right = (types[k] & nan_is_missing) != 0 ? (types[k] & default_left) == 0 : 0 > thresholds[k];
    conditions.push_back({features[k], Condition::Test::above, right, float_at_most(thresholds[k])});
  }
  return conditions;
}

/// LightGBM numbers its splits and leaves as `Tree` does, so a split's leaf is the leftmost one under it.
void add_tree(const Section& section, std::uint32_t output, TreeWriter& writer) {
  if (section.find("is_linear") == "1") unsupported("linear_tree");
  const auto values = section.list<double>("leaf_value");
  require(!values.empty());
  Tree tree;
  tree.splits.resize(values.size() - 1);
  const auto left = section.list<std::int32_t>("left_child", tree.splits.size());
  const std::vector<Condition> conditions = conditions_of(section, tree.splits.size());
  for (auto k = static_cast<std::int32_t>(tree.splits.size()) - 1; k >= 0; --k) {
    require(left[k] < 0 || (left[k] > k && left[k] < std::ssize(left)));
    tree.splits[k] = {left[k] < 0 ? ~left[k] : tree.splits[left[k]].leaf, writer.intern(conditions[k])};
  }
  for (double value : values) {
    tree.terms.push_back({output, static_cast<float>(value)});
    tree.end_leaf();
  }
  writer.add(tree);
}

Finish finish_of(std::string_view objective, std::size_t sums) {
  Finish finish{.base = std::vector<double>(sums)};
  for (std::string_view word : split(objective, ' ')) {
    if (word == "binary" || word == "cross_entropy") finish.link = Link::logistic;
    if (word == "multiclass") finish.link = Link::softmax;
    if (word == "multiclassova") finish.link = Link::each_logistic;
    if (word == "poisson" || word == "gamma" || word == "tweedie") finish.link = Link::exponential;
    if (word.starts_with("sigmoid:")) finish.scale = parse<double>(word.substr(word.find(':') + 1));
    if (word == "sqrt" || word == "cross_entropy_lambda") unsupported(word);
  }
  return finish;
}

}  // namespace

std::vector<std::byte> convert_lightgbm(std::string_view text, DatasetView data) {
  const std::size_t sums = raw_outputs(data);
  const Section header(text);
  if (header.list<std::size_t>("num_class", 1)[0] != sums ||
      header.list<std::size_t>("max_feature_idx", 1)[0] + 1 != data.features()) {
    throw Error("this LightGBM model is for other features or classes; make the data with apply_schema");
  }
  require(text.find("\nend of trees") != std::string_view::npos);
  TreeWriter writer;
  std::size_t trees = 0;
  for (std::size_t at = 0; (at = text.find("\nTree=", at)) != std::string_view::npos;) {
    add_tree(Section(text.substr(++at)), trees++ % sums, writer);
  }
  Finish finish = finish_of(header.find("objective").value_or(""), sums);
  if (header.find("average_output")) finish.scale *= static_cast<double>(sums) / static_cast<double>(trees);
  return writer.finish(data, finish);
}

}  // namespace rt::learn::learners
