#pragma once

#include <rt/rt.hpp>

namespace rt::bagging {

/// How many of `bundle` fit in `room`, up to `most`.
int copies_that_fit(const Resources& bundle, const Resources& room, int most);

rt::Options options_for(const Resources& bundle);

}  // namespace rt::bagging
