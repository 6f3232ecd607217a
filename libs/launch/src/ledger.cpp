#include "launch/ledger.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/json.hpp"
#include "launch/channel.hpp"
#include "launch/slurm.hpp"

namespace rt::launch {
namespace {

constexpr int format = 1;
constexpr Duration max_time_to_stop = 5min;

std::string folder_of(const service::Home& home) { return home.path() + "/machines"; }
std::string file_of(const service::Home& home, const std::string& name) {
  return folder_of(home) + "/" + name + ".json";
}

}  // namespace

void note_machine(const service::Home& home, const std::string& name, const std::string& script) {
  ::mkdir(folder_of(home).c_str(), 0700);
  replace_file(file_of(home, name), Json::object().set("format", format).set("script", script).dump(), 0600,
               Durable::yes);
}

std::vector<std::string> noted_machines(const service::Home& home) {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(home), none)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  return names;
}

void forget_machines(const service::Home& home) { service::remove_tree(folder_of(home)); }

void return_machine(const service::Home& home, const std::string& name) {
  const std::string file = file_of(home, name);
  const std::optional<std::string> text = try_read_file(file);
  if (!text) return;
  try {
    const Json entry = Json::parse(*text);
    if (entry["format"].integer() != format) throw Failure("it was noted by a newer release of rt");
    const std::string& script = entry["script"].text();
    script.empty() ? cancel_slurm_job(name) : void(output_of({script, "stop", name}, max_time_to_stop));
  } catch (const Failure& failure) {
    throw Failure(fmt::format(
        "cannot give back the machine {}: {}\n  `rt down` tries again, and `rt down --force` forgets it",
        name, failure.what()));
  }
  ::unlink(file.c_str());
}

}  // namespace rt::launch
