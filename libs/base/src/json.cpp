#include "base/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/failure.hpp"

namespace rt {
namespace {

using Tree = nlohmann::ordered_json;

constexpr int max_depth = 64;
/// Up to here a double holds every integer.
constexpr double max_exact = 9e15;

Json from_tree(const Tree& tree, int depth) {
  if (depth > max_depth) throw Failure("the JSON is nested too deeply");
  if (tree.is_boolean()) return tree.get<bool>();
  if (tree.is_number_integer()) return tree.get<int64_t>();
  if (tree.is_number()) return tree.get<double>();
  if (tree.is_string()) return tree.get<std::string>();
  if (tree.is_array()) {
    Json::Array items;
    for (const Tree& item : tree) items.push_back(from_tree(item, depth + 1));
    return items;
  }
  if (!tree.is_object()) return {};
  Json object = Json::object();
  for (auto at = tree.begin(); at != tree.end(); ++at) object.set(at.key(), from_tree(*at, depth + 1));
  return object;
}

Tree to_tree(const Json& json) {
  if (json.is<bool>()) return json.boolean();
  if (json.is<int64_t>()) return json.integer();
  if (json.is<double>()) {
    const double number = json.number();
    const bool whole = std::abs(number) < max_exact && number == std::floor(number);
    return whole ? Tree(static_cast<int64_t>(number)) : Tree(number);
  }
  if (json.is<std::string>()) return json.text();
  if (json.is_null()) return nullptr;
  if (json.is<Json::Array>()) {
    Tree array = Tree::array();
    for (const Json& item : json.items()) array.push_back(to_tree(item));
    return array;
  }
  Tree object = Tree::object();
  for (const auto& [key, value] : json.members()) object[key] = to_tree(value);
  return object;
}

template <class T>
const T& expect(const Json& json, const char* what) {
  if (!json.is<T>()) throw Failure(std::string("expected ") + what + " in the JSON");
  return std::get<T>(json.value());
}

}  // namespace

Json::Json() = default;
Json::Json(Value value, int) : value_(std::move(value)) {}
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json Json::object() { return {Object(), 0}; }

Json Json::parse(std::string_view text) {
  try {
    return from_tree(Tree::parse(text), 0);
  } catch (const Tree::parse_error& error) {
    throw Failure("the text stops being JSON at byte " + std::to_string(error.byte));
  } catch (const Tree::exception&) {
    throw Failure("a number in the JSON is too large");
  }
}

std::string Json::dump(int indent) const {
  return to_tree(*this).dump(indent, ' ', false, Tree::error_handler_t::replace);
}

Json& Json::set(std::string_view key, Json value) {
  RT_ASSERT(is<Object>());
  auto& members = std::get<Object>(value_);
  for (auto& member : members) {
    if (member.first != key) continue;
    member.second = std::move(value);
    return *this;
  }
  members.emplace_back(key, std::move(value));
  return *this;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json missing;
  for (const auto& member : members()) {
    if (member.first == key) return member.second;
  }
  return missing;
}

bool Json::boolean() const { return expect<bool>(*this, "true or false"); }
int64_t Json::integer() const { return expect<int64_t>(*this, "a whole number"); }
const std::string& Json::text() const { return expect<std::string>(*this, "a string"); }
const Json::Array& Json::items() const { return expect<Array>(*this, "an array"); }
const Json::Object& Json::members() const { return expect<Object>(*this, "an object"); }

double Json::number() const {
  return is<int64_t>() ? static_cast<double>(integer()) : expect<double>(*this, "a number");
}

}  // namespace rt
