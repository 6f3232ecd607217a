// A model's conditions can tell only so many values of a feature apart. Numbering those once for each row
// turns every split into a test of small whole numbers.
#pragma once

#include "learners/common/rows.hpp"
#include "learners/trees/tree.hpp"

namespace rt::learn::learners {

/// The values of one feature that some conditions mention.
struct KeyColumn {
  enum class Kind : std::uint8_t {
    missing_low,   ///< The key is how many of `values` lie under the row's, and 0 for a missing one.
    missing_high,  ///< The same, but the highest key for a missing one.
    categories,    ///< The key is an index into `values`, or their count for any other category.
  };

  std::uint32_t feature = 0;
  Kind kind = Kind::missing_low;
  /// Ascending.
  std::vector<float> values{};

  std::size_t key_count() const { return values.size() + 1; }
};

/// A condition in terms of keys.
struct KeyTest {
  std::uint32_t column = 0;
  /// For a threshold: the lowest key that goes right, which is never 0.
  std::uint32_t first_right = 0;
  /// For categories: the keys that go right, ascending, or with `inverted` those that do not.
  std::vector<std::uint32_t> members{};
  bool inverted = false;

  bool is_threshold() const { return first_right > 0; }
};

struct KeyPlan {
  explicit KeyPlan(std::span<const Condition> conditions);

  /// The keys of `rows`, column after column.
  std::vector<std::uint32_t> keys_of(DatasetView data, Rows rows) const;

  std::vector<KeyColumn> columns;
  /// One for each condition.
  std::vector<KeyTest> tests;
};

}  // namespace rt::learn::learners
