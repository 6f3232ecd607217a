#include "support/spool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace rt::cli {

bool needs_spooling(const std::string& path) {
  if (path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/"))
    return true;
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

void spool(const std::string& path, const std::string& copy, size_t max_bytes, const Interrupt& interrupt) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, and not for an interrupt too.
  const Fd input = Fd::checked(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                           : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC),
                               "cannot read " + path);
  const std::string cannot_write = "cannot copy " + path + " to " + copy;
  const Fd output =
      Fd::checked(::open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), cannot_write);
  std::array<pollfd, 2> events{
      {{.fd = input.get(), .events = POLLIN}, {.fd = interrupt.fd(), .events = POLLIN}}};
  std::string buffer(64 * limits::kib, '\0');
  for (size_t total = 0; !interrupt.happened();) {
    if (::poll(events.data(), events.size(), -1) < 0 || events[0].revents == 0) continue;
    const ssize_t count = ::read(input.get(), buffer.data(), buffer.size());
    if (count == 0) return;
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count < 0) fail_with_errno("cannot read " + path);
    total += count;
    if (total > max_bytes)
      throw Failure(path + " is larger than the limit of " + format_bytes(max_bytes) +
                    "; use a sample of its rows");
    if (!write_all(output.get(), {buffer.data(), static_cast<size_t>(count)})) fail_with_errno(cannot_write);
  }
}

}  // namespace rt::cli
