// Messages are built with the helpers of libs/table.
#pragma once

#include <rt/learn/error.hpp>
#include <table/words.hpp>

namespace rt::learn {

using table::internal::cat;
using table::internal::counted;
using table::internal::in_quotes;
using table::internal::listed;
using table::internal::number_text;

}  // namespace rt::learn
