#include "names.hpp"

#include <rt/table/error.hpp>
#include <table/cell_text.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace rt::table::internal {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({replaced, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return costs.back();
}

std::string advice(std::span<const std::string_view> names, std::string_view wanted) {
  const std::string key = loose_key(wanted);
  std::string_view nearest;
  std::size_t least = key.size() / 3 + 2;
  for (std::string_view name : names) {
    if (name.size() > key.size() + least) continue;
    const std::size_t distance = edit_distance(loose_key(name), key);
    if (distance >= least || distance >= key.size()) continue;
    least = distance;
    nearest = name;
  }
  if (!nearest.empty()) return cat({"did you mean ", in_quotes(nearest), "?"});
  const std::string all = listed(std::vector<std::string>(names.begin(), names.end()));
  return names.size() == 1 ? cat({"its only column is ", all, "; pass --delimiter if it has more"})
                           : cat({"its columns are ", all});
}

}  // namespace

std::optional<std::size_t> find_name(std::span<const std::string_view> names, std::string_view wanted) {
  const std::string name = tidy(trim(wanted));
  if (const auto exact = std::find(names.begin(), names.end(), name); exact != names.end()) {
    return exact - names.begin();
  }
  const auto is_alike = [&](std::string_view candidate) { return same_letters(candidate, name); };
  if (std::count_if(names.begin(), names.end(), is_alike) != 1) return {};
  return std::find_if(names.begin(), names.end(), is_alike) - names.begin();
}

std::size_t require_name(std::span<const std::string_view> names, std::string_view wanted, bool has_header,
                         std::string_view source) {
  if (const auto index = find_name(names, wanted)) return *index;
  throw Error(cat({source, " has no column ", in_quotes(wanted), "; ",
                   has_header ? advice(names, wanted)
                              : cat({"it is read without a header, so its columns are c1 to c",
                                     std::to_string(names.size()), "; pass --header if it has one"})}));
}

}  // namespace rt::table::internal
