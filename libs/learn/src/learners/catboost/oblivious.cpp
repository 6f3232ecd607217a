#include "learners/catboost/oblivious.hpp"

#include "learners/common/rows.hpp"
#include "learners/trees/tree.hpp"

namespace rt::learn::learners {
namespace {

/// The sum of a class that training never met, whose probability then rounds to nothing.
constexpr double absent_class = -30;
constexpr double deepest = 16;

class Numbers {
 public:
  explicit Numbers(std::span<const double> numbers) : rest_(numbers) {}

  bool empty() const { return rest_.empty(); }

  double next() {
    require(!empty());
    const double number = rest_.front();
    rest_ = rest_.subspan(1);
    return number;
  }

  std::int64_t whole(double low, double high) {
    const double number = next();
    require(number >= low && number <= high);
    return static_cast<std::int64_t>(number);
  }

 private:
  static void require(bool sound) {
    if (!sound) throw Error("cannot read the trees that CatBoost made; install its version 1.2");
  }

  std::span<const double> rest_;
};

Condition read_condition(Numbers& numbers, DatasetView data) {
  Condition condition{.feature = static_cast<std::uint32_t>(numbers.whole(0, data.features() - 1))};
  const std::size_t levels = data.category_count(condition.feature);
  const std::int64_t count = numbers.whole(-1, levels + 1);
  if (count < 0) {
    condition.threshold = static_cast<float>(numbers.next());
    return condition;
  }
  condition.test = Condition::Test::among;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto category = static_cast<std::uint32_t>(numbers.whole(0, levels));
    if (category == levels) {
      condition.missing_goes_right = true;
    } else {
      condition.categories.push_back(category);
    }
  }
  return condition;
}

}  // namespace

std::vector<std::byte> convert_catboost(std::span<const double> exported,
                                        std::span<const std::uint32_t> outputs, DatasetView data) {
  Numbers numbers(exported);
  Finish finish{.base = std::vector(raw_outputs(data), absent_class), .scale = numbers.next()};
  if (data.problem() == Problem::binary) finish.link = Link::logistic;
  if (data.problem() == Problem::multiclass) finish.link = Link::softmax;
  for (std::uint32_t output : outputs) finish.base[output] = numbers.next();

  TreeWriter writer;
  std::vector<std::uint32_t> conditions;
  for (Tree tree; !numbers.empty(); tree.clear()) {
    // Each level splits every leaf by one condition, which gives the leaves the numbers that CatBoost does.
    const std::uint32_t leaves = 1U << numbers.whole(0, deepest);
    for (std::uint32_t width = 1; width < leaves; width *= 2) {
      const std::int64_t index = numbers.whole(0, conditions.size());
      if (index == std::ssize(conditions)) conditions.push_back(writer.intern(read_condition(numbers, data)));
      const std::uint32_t condition = conditions[index];
      for (std::uint32_t leaf = 0; leaf < width; ++leaf) tree.splits.push_back({leaf, condition});
    }
    for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
      for (std::uint32_t output : outputs) {
        if (const auto value = static_cast<float>(numbers.next()); value != 0)
          tree.terms.push_back({output, value});
      }
      tree.end_leaf();
    }
    writer.add(tree);
  }
  return writer.finish(data, finish);
}

}  // namespace rt::learn::learners
