#pragma once

#include "http.hpp"

#include <optional>
#include <vector>

namespace rt::learn::s3 {

/// What one request may store.
inline constexpr std::size_t max_object_bytes = std::size_t{5} << 30;

/// The objects under s3://BUCKET/PATH, by their names there. A request that fails in passing is made again;
/// any other failure is an `Error` that says what to do.
class Bucket {
 public:
  explicit Bucket(const std::string& url);

  /// Nothing if there is no such object.
  std::optional<std::string> get(std::string_view name, std::size_t max_bytes);
  void put(std::string_view name, std::string_view bytes);
  /// False if it may still be there.
  bool try_remove(std::string_view name);
  /// Throws if there are more than one reply holds, which is 1,000.
  std::vector<std::string> list();

 private:
  Reply send(const char* method, const std::string& target, std::string_view body, std::size_t max_bytes);
  std::string target_of(std::string_view name) const;
  [[noreturn]] void fail(std::string_view verb, const Reply& reply) const;

  std::string url_;
  std::string name_;
  /// Empty, or ending in a slash.
  std::string prefix_;
  Account account_;
  Http http_;
};

}  // namespace rt::learn::s3
