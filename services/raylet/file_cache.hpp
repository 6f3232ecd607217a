#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"

namespace rt::raylet {

class Staff;

/// Jobs' libraries and archives on this node's disk, named by their hashes, so that each is shipped once.
class FileCache {
 public:
  /// These bound what no job uses. The file that was used longest ago goes first.
  static constexpr uint64_t max_idle_bytes = limits::gib;
  static constexpr size_t max_idle_files = 32;

  /// It is given an error, or nothing.
  using Then = std::function<void(const std::string&)>;
  /// Gets the content of a hash from the control store, and calls back with that or with an error.
  using Fetch = std::function<void(const std::string& hash,
                                   std::function<void(std::string_view content, const std::string& error)>)>;

  struct File {
    std::string path;
    uint64_t bytes = 0;
    uint64_t last_use = 0;
    /// Set once it is written, or could not be.
    std::optional<std::string> error;
    std::vector<Then> waiting;
  };
  /// The file stays while anybody has one.
  using Hold = std::shared_ptr<File>;

  FileCache(std::string folder, Staff& staff, Fetch fetch)
      : folder_(std::move(folder)), staff_(staff), fetch_(std::move(fetch)) {}

  /// `suffix` ends the file's name. Unless the file is here, it is made of `content`, or else fetched.
  Hold hold(const std::string& hash, const char* suffix, std::string_view content = {});
  /// Calls `then` now, if it can.
  static void when_written(const Hold& file, Then then);
  /// Call it after dropping holds.
  void trim();

 private:
  void write(const Hold& file, std::string_view content);
  void settle(const Hold& file, const std::string& error);

  std::string folder_;
  Staff& staff_;
  Fetch fetch_;
  /// By path.
  std::map<std::string, Hold> files_;
  uint64_t uses_ = 0;
};

inline constexpr const char* library_suffix = ".so";
inline constexpr const char* archive_suffix = ".files";

}  // namespace rt::raylet
