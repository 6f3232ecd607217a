// How a row's features become a network's inputs.
#pragma once

#include "learners/common/model_bytes.hpp"
#include "learners/common/rows.hpp"

namespace rt::learn::learners {

/// A number, mapped along straight lines between knots, and held level beyond them.
struct NumberInput {
  std::uint32_t feature = 0;
  float when_missing = 0;
  /// The knots, with `from` ascending.
  std::vector<float> from{};
  std::vector<float> to{};

  float of(std::span<const float> row) const;
};

/// A category, as one of the vectors of its embedding. Vector 0 is for rare, unseen and missing ones.
struct CategoryInput {
  std::uint32_t feature = 0;
  std::uint32_t width = 0;
  std::uint32_t vectors = 0;
  std::vector<std::uint32_t> vector_of_category{};

  std::size_t vector_of(std::span<const float> row) const;
};

/// The embeddings come first, and then the numbers.
struct Inputs {
  Inputs(DatasetView data, Rows rows, std::size_t max_categories);
  Inputs(ModelReader& reader, DatasetView data);
  void write(ModelWriter& writer) const;

  std::size_t embedded_width() const;
  std::size_t width() const { return embedded_width() + numbers.size(); }
  std::size_t embedding_parameters() const;

  /// Calls `visit` with the index of the parameter that each embedded input of `row` is.
  template <class Visit>
  void for_each_embedded(std::span<const float> row, Visit visit) const {
    std::size_t table = 0;
    for (const CategoryInput& input : categories) {
      const std::size_t first = table + input.vector_of(row) * input.width;
      for (std::size_t i = 0; i < input.width; ++i) visit(first + i);
      table += std::size_t{input.vectors} * input.width;
    }
  }

  std::vector<CategoryInput> categories;
  std::vector<NumberInput> numbers;
};

/// fastai's rule, which AutoGluon follows.
std::uint32_t embedding_width(std::size_t vectors);

}  // namespace rt::learn::learners
