#include "dataset_blob.hpp"

#include "learners/common/rows.hpp"

#include <table/blob.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace rt::learn {
namespace {

using learners::gather;
using table::internal::append;
using table::internal::Extent;

/// "rtlearn2" in a little-endian word. The digit changes with the layout.
constexpr std::uint64_t dataset_magic = 0x326E7261656C7472;

struct DatasetHeader {
  std::uint64_t magic = dataset_magic;
  std::uint64_t rows = 0;
  std::uint64_t outputs = 0;
  std::uint64_t problem = 0;
  std::uint64_t group_count = 0;
  Extent category_counts{};
  Extent labels{};
  Extent weights{};
  Extent groups{};
  Extent values{};
};

void require(bool sound) {
  if (!sound) throw Error("these bytes are not a whole, aligned dataset; pass the `blob` of a `Dataset`");
}

template <class T>
std::span<const T> part(std::span<const std::byte> blob, Extent extent) {
  const auto items = table::internal::slice<T>(blob, extent);
  require(items.has_value());
  return *items;
}

/// A whole blob, whose values come last and are all zero.
std::vector<std::byte> lay_out(DatasetHeader header, const std::vector<std::uint32_t>& category_counts,
                               std::span<const std::uint32_t> rows, const internal::RowFacts& facts) {
  std::vector<std::byte> blob(sizeof header);
  header.rows = rows.size();
  header.group_count = facts.group_count;
  header.category_counts = append(blob, category_counts);
  header.labels = append(blob, gather<double>(facts.labels, rows));
  header.weights = append(blob, gather<float>(facts.weights, rows));
  header.groups = append(blob, gather<std::uint32_t>(facts.groups, rows));
  header.values = {blob.size(), rows.size() * category_counts.size()};
  blob.resize(blob.size() + header.values.count * sizeof(float));
  std::memcpy(blob.data(), &header, sizeof header);
  return blob;
}

/// Some rows of `data`, each followed by `columns` of `more`.
std::vector<std::byte> copy_of(DatasetView data, std::span<const std::uint32_t> rows,
                               std::span<const float> more, std::size_t columns) {
  std::vector<std::uint32_t> category_counts(data.features() + columns);
  for (std::size_t i = 0; i < data.features(); ++i) category_counts[i] = data.category_count(i);
  std::vector<std::byte> blob =
      lay_out({.outputs = data.outputs(), .problem = static_cast<std::uint64_t>(data.problem())},
              category_counts, rows, {data.labels(), data.weights(), data.groups(), data.group_count()});
  std::byte* out = blob.data() + blob.size() - rows.size() * category_counts.size() * sizeof(float);
  for (std::uint32_t row : rows) {
    out = std::ranges::copy(std::as_bytes(data.row(row)), out).out;
    out = std::ranges::copy(std::as_bytes(more.subspan(row * columns, columns)), out).out;
  }
  return blob;
}

}  // namespace

DatasetView::DatasetView(std::span<const std::byte> blob) {
  const DatasetHeader& header = part<DatasetHeader>(blob, {0, 1})[0];
  require(header.magic == dataset_magic && header.problem <= static_cast<std::uint64_t>(Problem::regression));
  rows_ = header.rows;
  outputs_ = header.outputs;
  problem_ = static_cast<Problem>(header.problem);
  group_count_ = header.group_count;
  category_counts_ = part<std::uint32_t>(blob, header.category_counts);
  labels_ = part<double>(blob, header.labels);
  weights_ = part<float>(blob, header.weights);
  groups_ = part<std::uint32_t>(blob, header.groups);
  values_ = part<float>(blob, header.values);
  require(outputs_ > 0 && values_.size() == rows_ * features());
  for (std::size_t size : {labels_.size(), weights_.size(), groups_.size()})
    require(size == 0 || size == rows_);
}

std::vector<std::byte> append_columns(DatasetView data, std::span<const float> values, std::size_t columns) {
  if (values.size() != data.rows() * columns)
    throw Error("append_columns needs `columns` values for each row");
  return copy_of(data, internal::all_rows(data.rows()), values, columns);
}

std::vector<std::byte> select_rows(DatasetView data, std::span<const std::uint32_t> rows) {
  if (!rows.empty() && std::ranges::max(rows) >= data.rows())
    throw Error("select_rows was given a row that the dataset does not have");
  return copy_of(data, rows, {}, 0);
}

namespace internal {

DatasetWriter::DatasetWriter(const Schema& schema, std::span<const std::uint32_t> rows, const RowFacts& facts)
    : rows_(rows), features_(schema.features.size()) {
  std::vector<std::uint32_t> category_counts;
  category_counts.reserve(features_);
  for (const Feature& feature : schema.features) category_counts.push_back(feature.categories.size());
  blob_ = lay_out({.outputs = schema.problem == Problem::regression ? 1 : schema.classes.size(),
                   .problem = static_cast<std::uint64_t>(schema.problem)},
                  category_counts, rows, facts);
  values_offset_ = blob_.size() - rows.size() * features_ * sizeof(float);
}

void DatasetWriter::set_feature(std::size_t feature, std::span<const double> cells) {
  constexpr double largest = std::numeric_limits<float>::max();
  std::byte* const values = blob_.data() + values_offset_;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    // One infinity would flatten all other values for a learner that scales them.
    const double cell = cells[rows_[i]];
    const auto value =
        static_cast<float>(std::isinf(cell) ? std::nan("") : std::clamp(cell, -largest, largest));
    std::memcpy(values + (i * features_ + feature) * sizeof value, &value, sizeof value);
  }
}

std::vector<std::uint32_t> all_rows(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<std::uint32_t> labelled_rows(std::span<const double> labels) {
  std::vector<std::uint32_t> rows;
  rows.reserve(labels.size());
  for (std::uint32_t row = 0; row < labels.size(); ++row) {
    if (!std::isnan(labels[row])) rows.push_back(row);
  }
  return rows;
}

}  // namespace internal
}  // namespace rt::learn
