#include "federate/section.hpp"

#include <fmt/core.h>

#include "service/terminal_text.hpp"

namespace rt::cli {

bool is_off(const Setting* setting) {
  return setting == nullptr || setting->as_boolean() == false ||
         (setting->kind != Setting::Kind::scalar && setting->children.empty());
}

Section::Section(ConfigFile& file, std::vector<std::string>& unused, const Setting* map,
                 std::vector<std::string> known, const std::vector<std::string>& foreign)
    : file_(file), unused_(unused), map_(map) {
  known.insert(known.end(), foreign.begin(), foreign.end());
  if (!file.expect_map(map, known)) map_ = nullptr;
  for (const std::string& key : foreign) {
    if (!is_off(find(key.c_str()))) skip(key.c_str(), "rt has nothing like it");
  }
}

std::vector<int64_t> Section::integers(const char* key) const {
  const Setting* setting = find(key);
  if (setting == nullptr) return {};
  std::vector<int64_t> numbers;
  for (const Setting& item : setting->kind == Setting::Kind::list ? setting->children : std::vector{*setting})
    numbers.push_back(file_.integer(&item, 1, INT32_MAX).value_or(1));
  return numbers;
}

void Section::skip(const char* key, const std::string& why) const {
  if (const Setting* setting = find(key))
    unused_.push_back(service::printable(fmt::format("line {}: {}: {}", setting->line, setting->path, why)));
}

void Section::only(const char* key, const std::string& value) const {
  if (find(key) != nullptr && find(key)->text != value) skip(key, "rt has only `" + value + "`");
}

}  // namespace rt::cli
