/// What `rt train` prints at its end.
#pragma once

#include <rt/bagging/train.hpp>

#include "text.hpp"

namespace rt::jobs {

std::string summary_as_text(const bagging::Training& training);
std::string summary_as_json(const bagging::Training& training, size_t rows);

}  // namespace rt::jobs
