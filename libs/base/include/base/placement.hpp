/// Where work may go, in the terms that a job, a raylet and the control store share.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace rt {

/// How bundles are laid over nodes. The strict ones fail where the others settle for less.
enum class Strategy : uint8_t { pack, spread, strict_pack, strict_spread };

struct Label {
  std::string key;
  std::string value;
  auto operator<=>(const Label&) const = default;
  auto fields() { return std::tie(key, value); }
};

/// Sorted.
using Labels = std::vector<Label>;

/// Every node has this label, with its name as the value. Asking for it is node affinity.
inline constexpr std::string_view node_name_label = "rt/node";

inline bool has_labels(const Labels& own, std::string_view node_name, const Labels& required) {
  return std::ranges::all_of(required, [&](const Label& label) {
    return label.key == node_name_label ? label.value == node_name
                                        : std::ranges::find(own, label) != own.end();
  });
}

}  // namespace rt
