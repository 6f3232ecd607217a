#include "workplace.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/failure.hpp"
#include "base/time.hpp"
#include "service/home.hpp"

namespace rt::gang {
namespace {

namespace fs = std::filesystem;

fs::path lasting_folder(const Folders& folders) {
  const char* home = std::getenv("HOME");
  std::string name = folders.run_id;
  std::ranges::replace(name, '/', '_');
  return fs::path(home != nullptr ? home : "/var/tmp") / "rt-runs" / name;
}

/// Copies get this time, so that any other shows what the ranks have written.
fs::file_time_type copy_time() {
  return std::chrono::file_clock::from_sys(
      std::chrono::system_clock::time_point(std::chrono::sys_days(std::chrono::year(2000) / 1 / 1)));
}

bool has_news(const fs::directory_entry& entry) {
  std::error_code gone;
  return !entry.is_symlink(gone) && entry.is_regular_file(gone) &&
         entry.last_write_time(gone) != copy_time() && entry.path().extension() != ".pyc";
}

}  // namespace

std::string enter_workplace(const Folders& folders) {
  std::error_code none;
  if (fs::current_path(none) == folders.current)
    return folders.shipped.empty() ? folders.current : folders.shipped;
  if (folders.shipped.empty() && ::access(folders.current.c_str(), X_OK) == 0) return folders.current;
  const fs::path folder = lasting_folder(folders);
  if (fs::exists(folder, none)) return folder;
  // Hosts may share the home, so the folder gets its name when it is whole.
  const fs::path draft =
      fmt::format("{}.{}-{}", folder.string(), ::getpid(), Clock::now().time_since_epoch().count());
  try {
    fs::create_directories(draft);
    fs::copy(".", draft, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(draft)) {
      if (has_news(entry)) fs::last_write_time(entry, copy_time());
    }
  } catch (const fs::filesystem_error& error) {
    service::remove_tree(draft);
    throw Failure(fmt::format("cannot make {} to start in: {}", folder.string(), error.code().message()));
  }
  fs::rename(draft, folder, none);
  service::remove_tree(draft);
  return folder;
}

std::string leave_workplace(const Folders& folders) {
  const fs::path folder = lasting_folder(folders);
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (has_news(*entry)) return folder;
  }
  if (error) return fs::exists(folder, error) ? folder.string() : "";
  service::remove_tree(folder);
  ::rmdir(folder.parent_path().c_str());
  return "";
}

}  // namespace rt::gang
