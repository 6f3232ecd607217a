#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace rt {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  /// Takes the result of a call that opens a descriptor, and throws a Failure of `what` if the call failed.
  static Fd checked(int fd, std::string_view what);

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Pipe();
  Fd read;
  Fd write;
};

/// Throws a Failure that names the file.
std::string read_file(const std::string& path);
std::optional<std::string> try_read_file(const std::string& path);
/// Also throws if it is longer than that, without reading the rest. It may be a pipe.
std::string read_small_file(const std::string& path, size_t most_bytes);

/// False, with `errno` set, if not all of it could be written.
bool write_all(int fd, std::string_view data);

enum class Durable : bool { no, yes };

/// A reader sees the old content or the new, never a part.
void replace_file(const std::string& path, std::string_view content, mode_t mode, Durable durable);

}  // namespace rt
