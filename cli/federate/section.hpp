#pragma once

#include <cmath>

#include "support/config_file.hpp"

namespace rt::cli {

/// A map of a FLUTE file, which may be absent. A reader leaves its target alone unless the key has a good
/// value.
class Section {
 public:
  /// `foreign` are keys that FLUTE knows and rt does not honour. They are listed in `unused`, unless they are
  /// off.
  Section(ConfigFile& file, std::vector<std::string>& unused, const Setting* map,
          std::vector<std::string> known, const std::vector<std::string>& foreign = {});

  Section part(const char* key, std::vector<std::string> known,
               const std::vector<std::string>& foreign = {}) const {
    return {file_, unused_, find(key), std::move(known), foreign};
  }

  explicit operator bool() const { return map_ != nullptr; }
  const Setting* find(const char* key) const { return map_ != nullptr ? map_->find(key) : nullptr; }
  const Setting* require(const char* key) const {
    return map_ != nullptr ? file_.require(*map_, key) : nullptr;
  }
  ConfigFile& file() const { return file_; }

  void read(const char* key, double& into, double least = 0, double most = HUGE_VAL) const {
    into = file_.number(find(key), least, most).value_or(into);
  }
  void read(const char* key, int64_t& into, int64_t least = 1, int64_t most = INT32_MAX) const {
    into = file_.integer(find(key), least, most).value_or(into);
  }
  void read(const char* key, bool& into) const { into = file_.boolean(find(key)).value_or(into); }
  std::vector<int64_t> integers(const char* key) const;

  /// Lists the key as unused, if it is there.
  void skip(const char* key, const std::string& why) const;
  /// Likewise, unless it has this value.
  void only(const char* key, const std::string& value) const;

 private:
  ConfigFile& file_;
  std::vector<std::string>& unused_;
  const Setting* map_;
};

/// False, empty, or absent.
bool is_off(const Setting* setting);

}  // namespace rt::cli
