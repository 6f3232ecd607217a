/// JSON values behind a plain header, since nlohmann-json adds seconds to each file that includes it.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace rt {

/// Objects keep their keys in order. An accessor of the wrong type throws a Failure.
///
///     Json row = Json::object().set("id", 7).set("state", "running");
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  using Value = std::variant<std::nullptr_t, bool, int64_t, double, std::string, Array, Object>;

  Json();
  Json(bool value);
  Json(double value);
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  Json(Array value);
  template <std::integral T>
  Json(T value) : Json(Value(static_cast<int64_t>(value)), 0) {}
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json object();
  /// Throws a Failure that says where the text stops being JSON.
  static Json parse(std::string_view text);
  /// Bytes that are not UTF-8 become U+FFFD. With no `indent`, all is on one line.
  std::string dump(int indent = -1) const;

  /// Adds a member to an object, or replaces it.
  Json& set(std::string_view key, Json value);
  /// Null if there is no such member.
  const Json& operator[](std::string_view key) const;

  template <class T>
  bool is() const {
    return std::holds_alternative<T>(value_);
  }
  bool is_null() const { return is<std::nullptr_t>(); }
  bool boolean() const;
  int64_t integer() const;
  double number() const;
  const std::string& text() const;
  const Array& items() const;
  const Object& members() const;
  const Value& value() const { return value_; }

 private:
  Json(Value value, int);
  Value value_;
};

}  // namespace rt
