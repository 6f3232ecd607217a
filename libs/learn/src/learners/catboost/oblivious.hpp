#pragma once

#include <rt/learn/dataset.hpp>

#include <span>
#include <vector>

namespace rt::learn::learners {

/// Turns what train.py exports into a model. `outputs` has the dataset's output for each of CatBoost's,
/// which knows only of the classes that it was shown.
std::vector<std::byte> convert_catboost(std::span<const double> numbers,
                                        std::span<const std::uint32_t> outputs, DatasetView data);

}  // namespace rt::learn::learners
