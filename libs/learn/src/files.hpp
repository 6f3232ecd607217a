// The files of stored models and folds. Failures are `std::system_error`, for the caller to put in its words.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rt::learn::internal {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Throws `errno` unless the call `succeeded`.
void check_call(bool succeeded);

/// An open file or folder.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags);
  /// Takes over what a system call returned.
  explicit Descriptor(int fd) : fd_(fd) { check_call(fd >= 0); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return fd_; }
  void write(std::string_view bytes) const;
  /// Writes `bytes` and waits until they, or a folder's entries, are on the disk.
  void flush(std::string_view bytes = {}) const;

 private:
  int fd_;
};

/// A private folder in `parent`, which goes away with whatever is left in it.
class Staging {
 public:
  static constexpr std::string_view prefix = ".rt-saving-";

  explicit Staging(const std::filesystem::path& parent);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  std::filesystem::path operator/(std::string_view name) const { return std::filesystem::path(path_) / name; }

 private:
  std::string path_;
};

/// All of a file, or nothing if `path` is no regular file. Throws `Error` if it is one and cannot be read.
std::optional<std::vector<std::byte>> read_if_there(const std::filesystem::path& path);

}  // namespace rt::learn::internal
