#include "service/home.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/failure.hpp"

namespace rt::service {
namespace {

void make_private_folder(const std::string& path) {
  struct stat info {};
  if ((::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || ::stat(path.c_str(), &info) != 0) {
    fail_with_errno("cannot make the folder " + path);
  }
  if (!S_ISDIR(info.st_mode)) throw Failure(fmt::format("{} is not a folder\n  set RT_HOME to one", path));
  if (info.st_uid != ::geteuid()) {
    throw Failure(fmt::format("{} belongs to another user\n  set RT_HOME to a folder of your own", path));
  }
  // A sticky folder, such as /tmp, is meant to be shared, and closing it would break the host.
  if ((info.st_mode & S_ISVTX) != 0) {
    throw Failure(fmt::format("{} is shared with other users\n  set RT_HOME to a folder of your own", path));
  }
  if ((info.st_mode & 0077) != 0 && ::chmod(path.c_str(), 0700) != 0) {
    fail_with_errno("cannot close " + path + " to other users");
  }
}

}  // namespace

Home::Home(const std::string& path) {
  std::error_code error;
  path_ = std::filesystem::absolute(path, error).string();
  if (error) throw Failure(fmt::format("cannot use `{}` as RT_HOME: {}", path, error.message()));
  while (path_.size() > 1 && path_.back() == '/') path_.pop_back();
}

Home Home::from_environment() {
  if (const char* chosen = std::getenv("RT_HOME"); chosen != nullptr && *chosen != '\0') return Home(chosen);
  const char* user_home = std::getenv("HOME");
  if (user_home == nullptr || *user_home == '\0') {
    const passwd* user = ::getpwuid(::geteuid());
    if (user == nullptr)
      throw Failure("neither RT_HOME nor HOME is set\n  set RT_HOME to a folder of your own");
    user_home = user->pw_dir;
  }
  return Home(std::string(user_home) + "/.rt");
}

void Home::create() const {
  std::error_code reported_below;
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), reported_below);
  make_private_folder(path_);
  make_private_folder(log_folder());
}

std::string Home::service_log(std::string_view name) const {
  return fmt::format("{}/{}.log", log_folder(), name);
}

std::string Home::job_log(JobId job) const { return fmt::format("{}/job-{}.log", log_folder(), number(job)); }

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace rt::service
