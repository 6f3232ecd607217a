#include "spill_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/failure.hpp"
#include "service/home.hpp"

namespace rt::raylet {

SpillFiles::SpillFiles(std::string folder, bool may_spill, ipc::Arena& arena)
    : folder_(std::move(folder)), arena_(arena) {
  service::remove_tree(folder_);
  if (!may_spill) return;
  std::error_code reported_below;
  std::filesystem::create_directories(std::filesystem::path(folder_).parent_path(), reported_below);
  if (::mkdir(folder_.c_str(), 0700) != 0)
    fail_with_errno("cannot make a folder for spilled objects, " + folder_);
}

SpillFiles::~SpillFiles() { service::remove_tree(folder_); }

void SpillFiles::spill(uint64_t file, ipc::Block block) const {
  const std::string path = path_of(file);
  Fd target(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  // A network file system may report a full disk only at the close.
  if (target && write_all(target.get(), as_text(arena_.read(block.offset, block.size))) &&
      ::close(target.release()) == 0) {
    return;
  }
  const int cause = errno;
  remove(file);
  errno = cause;
  fail_with_errno("cannot write " + path);
}

void SpillFiles::restore(uint64_t file, ipc::Block block) const {
  const std::string path = path_of(file);
  const Fd source = Fd::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path);
  std::byte* target = arena_.prepare_to_write(block.offset, block.size);
  if (target == nullptr) throw Failure("cannot read " + path + ": the system has no memory left for it");
  for (uint64_t done = 0; done < block.size;) {
    const ssize_t count = ::read(source.get(), target + done, block.size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno("cannot read " + path);
    if (count == 0) throw Failure("cannot read " + path + ": it has been cut short");
    done += count;
  }
}

void SpillFiles::remove(uint64_t file) const { ::unlink(path_of(file).c_str()); }

}  // namespace rt::raylet
