#pragma once

#include "learners/trees/tree.hpp"

#include <string_view>

namespace rt::learn::learners {

/// Adds one tree of XGBoost's text dump, whose leaves add to `output`.
void add_xgboost_tree(std::string_view dump, std::uint32_t output, TreeWriter& writer);

}  // namespace rt::learn::learners
