// Moves this program, before any test runs, to a network that has loopback and one address that leads
// nowhere.
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>

#include "base/files.hpp"

namespace rt::test {
namespace {

/// CMakeLists.txt has ctest report it as skipped.
constexpr int skipped_status = 77;

bool write_setting(const char* path, std::string_view text) {
  const Fd file(::open(path, O_WRONLY | O_CLOEXEC));
  return file && write_all(file.get(), text);
}

/// For a user who is not root.
bool unshare_as_root_of_own_namespace() {
  const std::string user = fmt::format("0 {} 1", ::geteuid());
  const std::string group = fmt::format("0 {} 1", ::getegid());
  return ::unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 && write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

[[gnu::constructor]] void go_offline() {
  if (::unshare(CLONE_NEWNET) != 0 && !unshare_as_root_of_own_namespace()) {
    write_all(STDOUT_FILENO,
              "skipped: these tests need a network namespace, and this user cannot make one\n");
    std::_Exit(skipped_status);
  }
  const int status = std::system(
      "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && ip link add own0 up type bridge && "
      "ip address add 192.0.2.1/24 dev own0");
  if (status != 0) std::_Exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace rt::test
