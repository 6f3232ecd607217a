#include "exposition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/json.hpp"

namespace rt::routes {
namespace {

constexpr std::array<std::string_view, 3> histogram_endings{"_bucket", "_sum", "_count"};

std::string escaped(const std::string& text, bool is_quoted) {
  std::string result;
  // One byte that is not UTF-8 would fail the whole scrape, and a trip through JSON replaces those.
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 128; });
  const Json valid = is_ascii ? Json(text) : Json::parse(Json(text).dump());
  for (const char c : valid.text()) {
    if (c == '\\' || c == '\n' || (c == '"' && is_quoted)) result += '\\';
    result += c == '\n' ? 'n' : c == '\0' ? ' ' : c;
  }
  return result;
}

std::string number_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

std::string sample(const std::string& name, const Exposition::Labels& labels, double value) {
  std::string line = name;
  for (const auto& [key, text] : labels)
    line += fmt::format("{}{}=\"{}\"", line.size() == name.size() ? '{' : ',', key, escaped(text, true));
  return line + (labels.empty() ? " " : "} ") + number_text(value) + "\n";
}

}  // namespace

Exposition::Family* Exposition::family(const std::string& name, std::string_view type,
                                       const std::string& help) {
  if (const auto known = families_.find(name); known != families_.end())
    return known->second.type == type ? &known->second : nullptr;
  for (const std::string_view ending : histogram_endings) {
    if (type == "histogram" && families_.contains(name + std::string(ending))) return nullptr;
    if (!name.ends_with(ending)) continue;
    const auto stem = families_.find(name.substr(0, name.size() - ending.size()));
    if (stem != families_.end() && stem->second.type == "histogram") return nullptr;
  }
  return &families_.emplace(name, Family{type, help}).first->second;
}

void Exposition::gauge(const std::string& name, const std::string& help, const Labels& labels, double value) {
  if (Family* found = family(name, "gauge", help)) found->samples += sample(name, labels, value);
}

void Exposition::counter(const std::string& name, const std::string& help, const Labels& labels,
                         double value) {
  if (Family* found = family(name, "counter", help)) found->samples += sample(name, labels, value);
}

void Exposition::histogram(const std::string& name, const std::string& help, const Labels& labels,
                           std::span<const double> bounds, std::span<const double> buckets, double sum) {
  Family* found = family(name, "histogram", help);
  if (found == nullptr) return;
  Labels of_bucket = labels;
  of_bucket.emplace_back("le", "");
  double count = 0;
  for (size_t i = 0; i < buckets.size(); ++i) {
    of_bucket.back().second = number_text(i < bounds.size() ? bounds[i] : INFINITY);
    found->samples += sample(name + "_bucket", of_bucket, count += buckets[i]);
  }
  found->samples += sample(name + "_sum", labels, sum) + sample(name + "_count", labels, count);
}

std::string Exposition::text() const {
  std::string text;
  for (const auto& [name, family] : families_)
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n{3}", name, escaped(family.help, false), family.type,
                        family.samples);
  return text;
}

}  // namespace rt::routes
