#include "service/install.hpp"

#include <unistd.h>

#include <array>
#include <climits>

#include "base/failure.hpp"

namespace rt::service {

Install Install::of_this_program() {
  std::array<char, PATH_MAX> path;
  const ssize_t size = ::readlink("/proc/self/exe", path.data(), path.size());
  if (size <= 0) fail_with_errno("cannot find where rt is installed, through /proc/self/exe");
  std::string_view folder(path.data(), size);
  folder = folder.substr(0, folder.rfind('/'));
  constexpr std::string_view services = "/lib/rt";
  const size_t end = folder.ends_with(services) ? folder.size() - services.size() : folder.rfind('/');
  return Install(std::string(folder.substr(0, end)));
}

}  // namespace rt::service
