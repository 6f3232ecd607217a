#pragma once

#include <string>
#include <vector>

#include "address.hpp"
#include "base/json.hpp"

namespace rt::dashboard {

/// The parameters of one of Ray's state lists.
class StateQuery {
 public:
  static constexpr size_t max_rows = 10'000;

  /// `keys` are those that may be filtered on. Throws a Failure that says what is wrong.
  StateQuery(const Address& address, const std::vector<std::string>& keys);

  size_t limit() const { return limit_; }
  size_t filter_count() const { return filters_.size(); }
  /// As in Ray, letter case is ignored, and a null passes only `!=`.
  bool takes(const Json& row) const;
  /// The value that a filter says `key` must have, or nothing.
  std::string required(const std::string& key) const;

 private:
  struct Filter {
    std::string key;
    bool wants_equal = true;
    std::string value;
  };

  size_t limit_ = 100;
  std::vector<Filter> filters_;
};

}  // namespace rt::dashboard
