/// Forced into each file with libtorch that clang-tidy reads. In C++20 the members of std::vector are
/// constexpr, so clang instantiates them at once, where libtorch 1.13's element types are still incomplete.
#pragma once

// What <vector> shares with the rest of the library stays as it is.
#include <memory>
#include <string>

#pragma push_macro("_GLIBCXX20_CONSTEXPR")
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR
// One overload of this is defined in <vector>, and has already been declared constexpr.
#define __fill_a1 __fill_bits
#include <vector>
#undef __fill_a1
#pragma pop_macro("_GLIBCXX20_CONSTEXPR")
