#pragma once

#include <rt/learn/dataset.hpp>

#include <string_view>
#include <vector>

namespace rt::learn::learners {

/// Turns a model in LightGBM's text format into rt's own. Throws `Error` if it is damaged, or uses
/// something that rt cannot predict.
std::vector<std::byte> convert_lightgbm(std::string_view text, DatasetView data);

}  // namespace rt::learn::learners
