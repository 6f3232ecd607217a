#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rt::jobs {

/// What the `rt` command passes to a built-in job once it has checked its flags: arguments of the form
/// NAME=VALUE.
class Settings {
 public:
  Settings(int argc, char** argv) {
    for (const std::string word : std::span(argv + 1, argc - 1)) {
      const size_t split = word.find('=');
      values_[word.substr(0, split)].push_back(split == std::string::npos ? "" : word.substr(split + 1));
    }
  }

  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>();
  }
  bool has(const std::string& name) const { return values_.contains(name); }
  std::optional<std::string> text(const std::string& name) const {
    return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
  }
  std::optional<double> number(const std::string& name) const {
    return has(name) ? std::optional(std::stod(*text(name))) : std::nullopt;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace rt::jobs
