#pragma once

#include <rt/learn/dataset.hpp>

#include <map>

namespace rt::learn::learners {

/// `parameters` and rt's defaults for such data, as the one line that LightGBM takes.
std::string lightgbm_parameters(std::map<std::string, std::string> parameters, DatasetView data,
                                std::size_t train_rows, std::uint64_t seed, int threads);

}  // namespace rt::learn::learners
