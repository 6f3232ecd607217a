#include "ray/state_query.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::dashboard {
namespace {

bool equals(const Json& cell, const std::string& value) {
  if (cell.is_null()) return false;
  if (cell.is<bool>() && value == (cell.boolean() ? "1" : "0")) return true;
  return ::strcasecmp((cell.is<std::string>() ? cell.text() : cell.dump()).c_str(), value.c_str()) == 0;
}

}  // namespace

StateQuery::StateQuery(const Address& address, const std::vector<std::string>& keys) {
  std::map<std::string, std::vector<std::string>> given;
  for (const auto& [name, value] : address.query) given[name].push_back(value);
  for (const std::string& text : given["limit"]) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), limit_);
    if (error != std::errc() || end != text.data() + text.size() || limit_ > max_rows ||
        given["limit"].size() > 1)
      throw Failure(fmt::format("`limit` must be one whole number from 0 to {}", max_rows));
  }
  const size_t count = given["filter_keys"].size();
  if (given["filter_predicates"].size() != count || given["filter_values"].size() != count)
    throw Failure("there must be as many `filter_keys` as `filter_predicates` and `filter_values`");
  for (size_t i = 0; i < count; ++i) {
    const std::string& key = given["filter_keys"][i];
    const std::string& predicate = given["filter_predicates"][i];
    if (predicate != "=" && predicate != "!=") throw Failure("a filter's predicate must be = or !=");
    const auto known = std::ranges::find_if(keys, [&](const std::string& each) { return equals(each, key); });
    if (known == keys.end())
      throw Failure(fmt::format("cannot filter on `{}`, only on {}", key, join_with_and(keys)));
    filters_.push_back({*known, predicate == "=", given["filter_values"][i]});
  }
}

bool StateQuery::takes(const Json& row) const {
  return std::ranges::all_of(filters_, [&](const Filter& filter) {
    return equals(row[filter.key], filter.value) == filter.wants_equal;
  });
}

std::string StateQuery::required(const std::string& key) const {
  const auto found =
      std::ranges::find_if(filters_, [&](const Filter& each) { return each.wants_equal && each.key == key; });
  return found == filters_.end() ? "" : found->value;
}

}  // namespace rt::dashboard
