#include "files.hpp"

#include "messages.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace rt::learn::internal {

namespace fs = std::filesystem;

void check_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

Descriptor::Descriptor(const fs::path& path, int flags) : fd_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  check_call(fd_ >= 0);
}

Descriptor::~Descriptor() { close(fd_); }

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd_, bytes.data(), bytes.size());
    check_call(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void Descriptor::flush(std::string_view bytes) const {
  write(bytes);
  check_call(fsync(fd_) == 0 || errno == EINVAL);
}

Staging::Staging(const fs::path& parent) : path_(parent / cat({prefix, "XXXXXX"})) {
  check_call(mkdtemp(path_.data()) != nullptr);
}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::optional<std::vector<std::byte>> read_if_there(const fs::path& path) try {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  check_call(fstat(file.get(), &status) == 0);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  std::vector<std::byte> bytes(status.st_size);
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t count = read(file.get(), bytes.data() + filled, bytes.size() - filled);
    check_call(count >= 0 || errno == EINTR);
    if (count == 0) bytes.resize(filled);
    if (count > 0) filled += count;
  }
  return bytes;
} catch (const std::system_error& error) {
  if (error.code() == std::errc::no_such_file_or_directory || error.code() == std::errc::not_a_directory)
    return std::nullopt;
  throw Error(cat({"cannot read ", path.native(), ": ", error.code().message()}));
}

}  // namespace rt::learn::internal
