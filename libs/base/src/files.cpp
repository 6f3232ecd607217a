#include "base/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/failure.hpp"

namespace rt {

Fd::~Fd() {
  if (fd_ < 0) return;
  const int earlier_error = errno;
  ::close(fd_);
  errno = earlier_error;
}

Fd Fd::checked(int fd, std::string_view what) {
  if (fd < 0) fail_with_errno(what);
  return Fd(fd);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
  read = Fd(ends[0]);
  write = Fd(ends[1]);
}

std::optional<std::string> try_read_file(const std::string& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 65536> chunk;
  while (true) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) return content;
    if (count > 0) content.append(chunk.data(), count);
    if (count < 0 && errno != EINTR) return std::nullopt;
  }
}

std::string read_file(const std::string& path) {
  std::optional<std::string> content = try_read_file(path);
  if (!content) fail_with_errno("cannot read " + path);
  return std::move(*content);
}

std::string read_small_file(const std::string& path, size_t most_bytes) {
  const Fd file = Fd::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path);
  std::string content;
  std::array<char, 65536> chunk;
  for (ssize_t count = 0; (count = ::read(file.get(), chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) fail_with_errno("cannot read " + path);
    if (count > 0) content.append(chunk.data(), count);
    if (content.size() > most_bytes)
      throw Failure(path + " is over " + std::to_string(most_bytes >> 20) +
                    " MiB, which is the most for such a file");
  }
  return content;
}

bool write_all(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = ::write(fd, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd room{.fd = fd, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void replace_file(const std::string& path, std::string_view content, mode_t mode, Durable durable) {
  const std::string draft = path + ".draft-" + std::to_string(::getpid());
  const Fd file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (file && write_all(file.get(), content) && (durable == Durable::no || ::fsync(file.get()) == 0) &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  ::unlink(draft.c_str());
  errno = cause;
  fail_with_errno("cannot write " + path);
}

}  // namespace rt
