#pragma once

#include "learners/trees/tree.hpp"

#include <string_view>

namespace rt::learn::learners {

/// The objective that is used unless another is given.
const char* xgboost_objective(Problem problem);

Link link_of_xgboost(std::string_view objective);

/// Turns the trees of XGBoost's text dump into rt's own model.
std::vector<std::byte> convert_xgboost(std::span<const char* const> dumps, DatasetView data,
                                       const Finish& finish);

}  // namespace rt::learn::learners
