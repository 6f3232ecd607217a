/// Forced into each file that clang-tidy reads: clang 16 cannot parse <capnp/blob.h> as C++20 without these.
#pragma once

#include <kj/string.h>

namespace kj {

bool operator==(const char* left, const StringPtr& right);
bool operator!=(const char* left, const StringPtr& right);

}  // namespace kj
