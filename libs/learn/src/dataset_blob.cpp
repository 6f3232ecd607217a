#include "dataset_blob.hpp"

#include <table/blob.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace rt::learn {
namespace {

using table::internal::append;
using table::internal::Extent;

/// "rtlearn1" in a little-endian word. The digit changes with the layout.
constexpr std::uint64_t dataset_magic = 0x316E7261656C7472;

struct DatasetHeader {
  std::uint64_t magic = dataset_magic;
  std::uint64_t rows = 0;
  std::uint64_t outputs = 0;
  std::uint64_t problem = 0;
  Extent category_counts{};
  Extent labels{};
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

}  // namespace

DatasetView::DatasetView(std::span<const std::byte> blob) {
  const DatasetHeader& header = part<DatasetHeader>(blob, {0, 1})[0];
  require(header.magic == dataset_magic && header.problem <= static_cast<std::uint64_t>(Problem::regression));
  rows_ = header.rows;
  outputs_ = header.outputs;
  problem_ = static_cast<Problem>(header.problem);
  category_counts_ = part<std::uint32_t>(blob, header.category_counts);
  labels_ = part<double>(blob, header.labels);
  values_ = part<float>(blob, header.values);
  require(outputs_ > 0 && values_.size() == rows_ * features() &&
          (labels_.empty() || labels_.size() == rows_));
}

namespace internal {

DatasetWriter::DatasetWriter(const Schema& schema, std::span<const std::uint32_t> rows,
                             std::span<const double> labels)
    : rows_(rows), features_(schema.features.size()), blob_(sizeof(DatasetHeader)) {
  std::vector<std::uint32_t> category_counts;
  category_counts.reserve(features_);
  for (const Feature& feature : schema.features) category_counts.push_back(feature.categories.size());
  std::vector<double> kept_labels(labels.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < kept_labels.size(); ++i) kept_labels[i] = labels[rows[i]];

  DatasetHeader header{.rows = rows.size(),
                       .outputs = schema.problem == Problem::regression ? 1 : schema.classes.size(),
                       .problem = static_cast<std::uint64_t>(schema.problem),
                       .category_counts = append(blob_, category_counts),
                       .labels = append(blob_, kept_labels)};
  values_offset_ = blob_.size();
  header.values = {values_offset_, rows.size() * features_};
  blob_.resize(values_offset_ + header.values.count * sizeof(float));
  std::memcpy(blob_.data(), &header, sizeof header);
}

void DatasetWriter::set_feature(std::size_t feature, std::span<const double> cells) {
  constexpr double largest = std::numeric_limits<float>::max();
  std::byte* const values = blob_.data() + values_offset_;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const auto value = static_cast<float>(std::clamp(cells[rows_[i]], -largest, largest));
    std::memcpy(values + (i * features_ + feature) * sizeof value, &value, sizeof value);
  }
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
