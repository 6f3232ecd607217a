/// A YAML or JSON file of settings, all of whose problems are reported together, each with its line.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rt::cli {

struct Setting {
  enum class Kind : uint8_t { empty, scalar, list, map };
  Kind kind = Kind::empty;
  /// Such as "space.lr". The last part is `key`.
  std::string path;
  std::string key;
  int line = 0;
  std::string text;
  bool is_quoted = false;
  std::vector<Setting> children;

  /// Null if it is no map, or the key is absent or has no value.
  const Setting* find(std::string_view name) const;
  /// By YAML's rules, with Python's spellings too. A quoted scalar is neither.
  std::optional<double> as_number() const;
  std::optional<bool> as_boolean() const;
};

/// Each reader takes what `find` gives. It gives nothing for null, and also after it has noted a problem.
class ConfigFile {
 public:
  static constexpr size_t max_bytes = 1 << 20;
  static constexpr size_t max_settings = 100'000;
  static constexpr int max_depth = 32;

  /// Throws a Failure if it cannot be read, is not YAML, or is no map.
  explicit ConfigFile(std::string path);

  const Setting& root() const { return root_; }

  void complain(const Setting& about, const std::string& problem);
  /// False unless it is a map. A key that is not `known` is a problem, which names the nearest.
  bool expect_map(const Setting* setting, const std::vector<std::string>& known);
  /// As `find`, but its absence is a problem.
  const Setting* require(const Setting& map, const std::string& key);

  std::optional<std::string> text(const Setting* setting);
  std::optional<bool> boolean(const Setting* setting);
  std::optional<double> number(const Setting* setting, double least, double most);
  std::optional<int64_t> integer(const Setting* setting, int64_t least, int64_t most);
  /// Its index among the `words`, in any case.
  std::optional<size_t> one_of(const Setting* setting, const std::vector<std::string>& words);

  size_t problem_count() const { return problems_.size(); }
  /// Throws a Failure that lists the problems in the order of their lines, if there are any.
  void finish();

 private:
  std::string path_;
  Setting root_;
  std::vector<std::pair<int, std::string>> problems_;
};

/// The one that takes the fewest edits to reach.
std::string nearest(const std::string& word, const std::vector<std::string>& known);

}  // namespace rt::cli
