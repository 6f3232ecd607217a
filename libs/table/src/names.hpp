// Finds a column by a name that a person typed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rt::table::internal {

/// The index of `wanted`, or failing that of the only name that differs just in case.
std::optional<std::size_t> find_name(std::span<const std::string_view> names, std::string_view wanted);

/// Like `find_name`, but throws an `Error` that suggests the nearest name.
std::size_t require_name(std::span<const std::string_view> names, std::string_view wanted, bool has_header,
                         std::string_view source);

}  // namespace rt::table::internal
