#include "support/config_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "service/terminal_text.hpp"

namespace rt::cli {
namespace {

using Kind = Setting::Kind;

constexpr size_t max_listed_problems = 50;
constexpr size_t max_quoted_bytes = 60;

std::string lower(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return text;
}

std::string shown(const Setting& setting) {
  if (setting.kind != Kind::scalar)
    return setting.kind == Kind::list ? "a list" : setting.kind == Kind::map ? "a map" : "empty";
  return "`" + setting.text.substr(0, max_quoted_bytes) + "`";
}

/// Copies yaml-cpp's tree, in which an alias may stand for any amount.
class Copier {
 public:
  explicit Copier(ConfigFile& file) : file_(file) {}

  void copy(const YAML::Node& node, Setting& setting, int depth) {
    if (depth > ConfigFile::max_depth || ++count_ > ConfigFile::max_settings)
      throw Failure(fmt::format("it has over {} settings, or is over {} deep", ConfigFile::max_settings,
                                ConfigFile::max_depth));
    if (node.IsScalar()) {
      setting.kind = Kind::scalar;
      setting.text = node.Scalar();
      setting.is_quoted = node.Tag() == "!";
    } else if (node.IsSequence()) {
      setting.kind = Kind::list;
      for (const YAML::Node& item : node) {
        Setting& child = setting.children.emplace_back(Setting{
            .path = setting.path, .key = setting.key, .line = std::max(item.Mark().line + 1, setting.line)});
        copy(item, child, depth + 1);
      }
    } else if (node.IsMap()) {
      copy_map(node, setting, depth);
    }
  }

 private:
  void copy_map(const YAML::Node& node, Setting& setting, int depth) {
    setting.kind = Kind::map;
    std::set<std::string> keys;
    Setting merged{.path = setting.path};
    for (const auto& entry : node) {
      const std::string key = entry.first.IsScalar() ? entry.first.Scalar() : "";
      Setting child{.path = setting.path.empty() ? key : setting.path + "." + key,
                    .key = key,
                    .line = entry.first.Mark().line + 1};
      copy(entry.second, key == "<<" ? merged : child, depth + 1);
      if (key == "<<") continue;
      keys.insert(key).second ? setting.children.push_back(std::move(child))
                              : file_.complain(child, "it comes twice");
    }
    for (Setting& child : merged.children) {
      if (keys.insert(child.key).second) setting.children.push_back(std::move(child));
    }
  }

  ConfigFile& file_;
  size_t count_ = 0;
};

}  // namespace

const Setting* Setting::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Setting::key);
  return kind == Kind::map && found != children.end() && found->kind != Kind::empty ? &*found : nullptr;
}

std::optional<double> Setting::as_number() const {
  if (kind != Kind::scalar || is_quoted || text.find_first_of("0123456789") == std::string::npos)
    return std::nullopt;
  const std::string_view digits = std::string_view(text).substr(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

std::optional<bool> Setting::as_boolean() const {
  const std::string word = lower(text);
  return !is_quoted && (word == "true" || word == "false") ? std::optional(word == "true") : std::nullopt;
}

ConfigFile::ConfigFile(std::string path) : path_(std::move(path)) {
  std::string text = read_small_file(path_, max_bytes);
  // yaml-cpp knows no line that ends in a lone \r. UTF-16 has a zero beside each.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  try {
    Copier(*this).copy(YAML::Load(text), root_, 0);
  } catch (const YAML::Exception& error) {
    throw Failure(fmt::format("{}, line {}: this is not YAML: {}", path_, error.mark.line + 1,
                              service::printable(error.msg)));
  } catch (const Failure& failure) {
    throw Failure(fmt::format("cannot read {}: {}", path_, failure.what()));
  }
  if (root_.kind != Kind::map)
    throw Failure(fmt::format("{} is {}, but must have settings such as `name: value`", path_,
                              service::printable(shown(root_))));
}

void ConfigFile::complain(const Setting& about, const std::string& problem) {
  const std::string place = about.line > 0 ? fmt::format("line {}: {}: ", about.line, about.path) : "";
  problems_.emplace_back(about.line, service::printable(place + problem));
}

bool ConfigFile::expect_map(const Setting* setting, const std::vector<std::string>& known) {
  if (setting == nullptr) return false;
  if (setting->kind != Kind::map) {
    complain(*setting, fmt::format("it is {}, but must be a map, with keys such as `{}`", shown(*setting),
                                   known.front()));
    return false;
  }
  for (const Setting& child : setting->children) {
    if (std::ranges::count(known, child.key) == 0)
      complain(child, fmt::format("there is no such key; the nearest is `{}`", nearest(child.key, known)));
  }
  return true;
}

const Setting* ConfigFile::require(const Setting& map, const std::string& key) {
  const Setting* found = map.find(key);
  if (found == nullptr) complain(map, fmt::format("`{}` is missing", key));
  return found;
}

std::optional<std::string> ConfigFile::text(const Setting* setting) {
  if (setting == nullptr) return std::nullopt;
  if (setting->kind == Kind::scalar) return setting->text;
  complain(*setting, fmt::format("it is {}, but must be text", shown(*setting)));
  return std::nullopt;
}

std::optional<bool> ConfigFile::boolean(const Setting* setting) {
  if (setting == nullptr) return std::nullopt;
  const std::string word = lower(setting->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  complain(*setting, fmt::format("it is {}, but must be true or false", shown(*setting)));
  return std::nullopt;
}

std::optional<double> ConfigFile::number(const Setting* setting, double least, double most) {
  if (setting == nullptr) return std::nullopt;
  // JSON's writers quote what they like.
  const std::optional<double> value = Setting{.kind = setting->kind, .text = setting->text}.as_number();
  if (value && *value >= least && *value <= most) return value;
  const std::string range = std::isinf(least)  ? ""
                            : std::isinf(most) ? fmt::format(" of at least {:g}", least)
                                               : fmt::format(" from {:g} to {:g}", least, most);
  complain(*setting, fmt::format("it is {}, but must be a number{}", shown(*setting), range));
  return std::nullopt;
}

std::optional<int64_t> ConfigFile::integer(const Setting* setting, int64_t least, int64_t most) {
  if (setting == nullptr) return std::nullopt;
  const std::optional<double> value = Setting{.kind = setting->kind, .text = setting->text}.as_number();
  if (value && *value == std::floor(*value) && *value >= static_cast<double>(least) &&
      *value <= static_cast<double>(most))
    return static_cast<int64_t>(*value);
  complain(*setting,
           fmt::format("it is {}, but must be a whole number from {} to {}", shown(*setting), least, most));
  return std::nullopt;
}

std::optional<size_t> ConfigFile::one_of(const Setting* setting, const std::vector<std::string>& words) {
  if (setting == nullptr) return std::nullopt;
  const size_t index = std::ranges::find(words, lower(setting->text), lower) - words.begin();
  if (index < words.size()) return index;
  complain(*setting, fmt::format("it is {}, but must be one of {}", shown(*setting), join(words, ", ")));
  return std::nullopt;
}

void ConfigFile::finish() {
  if (problems_.empty()) return;
  std::ranges::sort(problems_);
  problems_.erase(std::unique(problems_.begin(), problems_.end()), problems_.end());
  if (problems_.size() == 1)
    throw Failure(fmt::format("{}{} {}", path_, problems_[0].first > 0 ? "," : ":", problems_[0].second));
  std::string text = fmt::format("{} has {} problems:", path_, problems_.size());
  for (size_t i = 0; i < std::min(problems_.size(), max_listed_problems); ++i)
    text += "\n  " + problems_[i].second;
  throw Failure(text);
}

std::string nearest(const std::string& word, const std::vector<std::string>& known) {
  const std::string typed = lower(word.substr(0, max_quoted_bytes));
  return *std::ranges::min_element(known, {}, [&](const std::string& other) {
    std::vector<size_t> edits(typed.size() + 1);
    std::iota(edits.begin(), edits.end(), 0);
    for (const char letter : lower(other)) {
      size_t diagonal = edits[0]++;
      for (size_t i = 1; i < edits.size(); ++i)
        diagonal = std::exchange(edits[i], std::min({edits[i] + 1, edits[i - 1] + 1,
                                                     diagonal + (letter == typed[i - 1] ? 0 : 1)}));
    }
    return edits.back();
  });
}

}  // namespace rt::cli
