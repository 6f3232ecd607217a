#include <rt/table/error.hpp>
#include <table/cell_text.hpp>
#include <table/names.hpp>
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

/// R writes "hours per week" as hours.per.week, and others as hours_per_week or HoursPerWeek. Between digits
/// a mark stays, since 1.5 is not 15.
std::string name_key(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string key;
  bool after_mark = false;
  for (char c : loose_key(name)) {
    const bool is_mark = c == ' ' || c == '_' || c == '-' || c == '.';
    if (after_mark && is_digit(c) && (key.empty() || is_digit(key.back()))) key += '_';
    if (!is_mark) key += c;
    after_mark = is_mark;
  }
  return key;
}

}  // namespace

NameIndex::NameIndex(std::span<const std::string_view> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    exact_.emplace(names[index], index);
    const auto [entry, is_new] = loose_.emplace(name_key(names[index]), index);
    if (!is_new) entry->second.reset();
  }
}

std::optional<std::size_t> NameIndex::find(std::string_view wanted) const {
  const std::string name = tidy(trim(wanted));
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const auto found = loose_.find(name_key(name));
  return found == loose_.end() || found->first.empty() ? std::nullopt : found->second;
}

std::vector<std::optional<std::size_t>> NameIndex::match(std::span<const std::string_view> wanted) const {
  const NameIndex others(wanted);
  std::vector<std::optional<std::size_t>> indices(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (const auto found = exact_.find(wanted[i]); found != exact_.end()) {
      indices[i] = found->second;
    } else if (others.loose_.at(name_key(wanted[i]))) {
      indices[i] = find(wanted[i]);
    }
  }
  return indices;
}

std::size_t require_name(std::span<const std::string_view> names, std::string_view wanted, bool has_header,
                         std::string_view source) {
  if (const auto index = NameIndex(names).find(wanted)) return *index;
  throw Error(cat({source, " has no column ", in_quotes(wanted), "; ",
                   has_header ? advice(names, wanted)
                              : cat({"it is read without a header, so its columns are c1 to c",
                                     std::to_string(names.size()), "; pass --header if it has one"})}));
}

}  // namespace rt::table::internal
