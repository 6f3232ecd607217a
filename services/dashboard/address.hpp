/// The address in a request's first line, and the patterns that routes match it with.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rt::dashboard {

struct Address {
  /// Decoded, and without the slashes. One at the end means nothing.
  std::vector<std::string> path;
  /// Decoded, in order, with repeats.
  std::vector<std::pair<std::string, std::string>> query;
};

/// Nothing if it is malformed, or if two programs could read it differently: it has an empty or dotted part,
/// an escaped slash, or a control character.
std::optional<Address> parse_address(std::string_view target);

/// A part of `pattern` in braces, as in "/api/jobs/{id}", stands for any one part.
bool matches(std::string_view pattern, const std::vector<std::string>& path);

/// Of ASCII letters, as HTTP compares names.
std::string lower_case(std::string text);

}  // namespace rt::dashboard
