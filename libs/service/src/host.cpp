#include "service/host.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace rt::service {

std::string host_key() {
  utsname system{};
  ::uname(&system);
  struct stat mounts {};
  ::stat("/proc/self/ns/mnt", &mounts);
  const std::string boot = try_read_file("/proc/sys/kernel/random/boot_id").value_or("");
  return fmt::format("{}/{}/{}", trim(boot), system.nodename, mounts.st_ino);
}

}  // namespace rt::service
