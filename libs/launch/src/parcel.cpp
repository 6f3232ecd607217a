#include "parcel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/text.hpp"
#include "launch/channel.hpp"
#include "launch/orders.hpp"
#include "service/install.hpp"
#include "service/scratch.hpp"
#include "wire/token.hpp"

namespace rt::launch {
namespace {

namespace fs = std::filesystem;

constexpr Duration max_time_to_pack = 2min;

/// Folders are left out: CatBoost's is a Python environment, which cannot be moved.
std::set<fs::path> own_files() {
  const service::Install install = service::Install::of_this_program();
  std::set<fs::path> files{install.command()};
  for (const fs::directory_entry& entry : fs::directory_iterator(install.library_folder())) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  return files;
}

/// Every host has these, and a job must get the host's own.
bool is_basic(const std::string& name) {
  constexpr std::array basics{"libc.so",  "libm.so",      "libdl.so",     "libpthread.so",
                              "librt.so", "libresolv.so", "libstdc++.so", "libgcc_s.so"};
  return std::ranges::any_of(basics, [&](const char* start) { return name.starts_with(start); });
}

/// Those of the programs and the boosters. libtorch and the GPU's libraries are too large, and are optional.
void link_system_libraries(const std::set<fs::path>& files, const fs::path& folder) {
  std::vector<std::string> ldd{"ldd"};
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    if (name == "rt" || name.starts_with("rt-") || name == "run.so" || name == "tune.so" ||
        name == "lib_lightgbm.so" || name == "libxgboost.so")
      ldd.push_back(file);
  }
  fs::create_directories(folder);
  for (const std::string& line : split(output_of(ldd, max_time_to_pack), '\n')) {
    const size_t arrow = line.find(" => /");
    if (arrow == std::string::npos) continue;
    const std::string name(trim(std::string_view(line).substr(0, arrow)));
    const fs::path path = line.substr(arrow + 4, line.rfind(" (") - arrow - 4);
    if (!is_basic(name) && !files.contains(path.lexically_normal()) && !fs::exists(folder / name))
      fs::create_symlink(path, folder / name);
  }
}

std::string pack() {
  const service::Install install = service::Install::of_this_program();
  const service::ScratchFolder scratch;
  const fs::path root = scratch.path();
  const std::set<fs::path> files = own_files();
  link_system_libraries(files, root / "lib/rt/system");
  fs::create_directories(root / "bin");
  for (const fs::path& file : files)
    fs::create_symlink(file, root / (file == install.command() ? "bin" : "lib/rt") / file.filename());
  fs::create_directories(root / "include");
  const fs::path headers = install.include_folder() + "/rt";
  if (fs::exists(headers)) fs::create_symlink(headers, root / "include/rt");
  return output_of({"tar", "-chf", "-", "-C", root, "."}, max_time_to_pack);
}

}  // namespace

const std::string& parcel_name() {
  static const std::string name = [] {
    constexpr size_t digits = 12;
    std::string stamps;
    for (const fs::path& file : own_files())
      stamps += fmt::format("{} {} {}\n", file.filename().string(), fs::file_size(file),
                            fs::last_write_time(file).time_since_epoch().count());
    return release() + "-" + wire::sha256(stamps).substr(0, digits);
  }();
  return name;
}

const std::string& parcel() {
  static const std::string archive = pack();
  return archive;
}

}  // namespace rt::launch
