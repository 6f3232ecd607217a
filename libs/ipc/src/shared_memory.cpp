#include "ipc/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt::ipc {

Fd create_shared_memory(const char* label, size_t size) {
  Fd memory =
      Fd::checked(::memfd_create(label, MFD_CLOEXEC | MFD_ALLOW_SEALING), "cannot create shared memory");
  if (::ftruncate(memory.get(), static_cast<off_t>(size)) != 0 ||
      ::fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
    fail_with_errno("cannot create " + format_bytes(size) + " of shared memory");
  }
  return memory;
}

Mapping::Mapping(int fd, Access access) {
  struct stat status {};
  if (::fstat(fd, &status) != 0) fail_with_errno("cannot find shared memory");
  size_ = status.st_size;
  void* address = ::mmap(nullptr, size_, access == Access::write ? PROT_READ | PROT_WRITE : PROT_READ,
                         MAP_SHARED | MAP_NORESERVE, fd, 0);
  if (address == MAP_FAILED) fail_with_errno("cannot map " + format_bytes(size_) + " of shared memory");
  // A core dump would otherwise fill in and write out the whole store.
  ::madvise(address, size_, MADV_DONTDUMP);
  data_ = static_cast<std::byte*>(address);
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

}  // namespace rt::ipc
