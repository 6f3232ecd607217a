#pragma once

#include <rt/learn/dataset.hpp>

namespace rt::learn::internal {

/// What is known of rows beside their features. Each span has an entry for every row of the table, or none.
struct RowFacts {
  std::span<const double> labels{};
  std::span<const float> weights{};
  std::span<const std::uint32_t> groups{};
  std::size_t group_count = 0;
};

/// Fills the blob that `DatasetView` reads, a feature at a time.
class DatasetWriter {
 public:
  /// `rows` are the table's rows to keep.
  DatasetWriter(const Schema& schema, std::span<const std::uint32_t> rows, const RowFacts& facts);

  /// `cells` has an entry for every row of the table.
  void set_feature(std::size_t feature, std::span<const double> cells);

  std::vector<std::byte> finish() && { return std::move(blob_); }

 private:
  std::span<const std::uint32_t> rows_;
  std::size_t features_;
  std::size_t values_offset_ = 0;
  std::vector<std::byte> blob_;
};

/// 0 to `count` - 1.
std::vector<std::uint32_t> all_rows(std::size_t count);

/// The indices of the labels that are not NaN.
std::vector<std::uint32_t> labelled_rows(std::span<const double> labels);

}  // namespace rt::learn::internal
