/// Reading the tables of `rt train`. What the reader has to say goes to standard error.
#pragma once

#include <rt/learn/dataset.hpp>

#include "settings.hpp"

namespace rt::jobs {

learn::Dataset read_training_data(const Settings& settings);

std::optional<learn::Dataset> read_test_data(const Settings& settings, const learn::Schema& schema);

}  // namespace rt::jobs
