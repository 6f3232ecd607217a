#include "run_files.hpp"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/files.hpp"

namespace rt::raylet {
namespace {

/// The last two characters are the format's version.
constexpr std::string_view file_header = "rtrun01";
enum class Part : uint8_t { summary = 1, content = 2 };

std::string read_part(const std::string& path, Part part) {
  std::ifstream file(path);
  if (!file) return "[]";
  std::string line;
  bool is_sound = std::getline(file, line) && line == file_header;
  for (int i = 0; is_sound && i < static_cast<int>(part); ++i) is_sound = std::getline(file, line).good();
  if (!is_sound)
    throw Failure(fmt::format("{} is not a file of runs that this release of rt can read", path));
  return line;
}

std::set<uint32_t, std::greater<>> jobs_with_runs(const service::Home& home) {
  std::set<uint32_t, std::greater<>> jobs;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(home.log_folder(), ignored)) {
    const std::string name = entry.path().filename();
    uint32_t job = 0;
    if (name.starts_with("job-")) std::from_chars(&name[4], name.data() + name.size(), job);
    if (entry.path() == run_file(home, JobId{job})) jobs.insert(job);
  }
  return jobs;
}

}  // namespace

std::string run_file(const service::Home& home, JobId job) {
  return fmt::format("{}/job-{}.runs", home.log_folder(), number(job));
}

void write_runs(const std::string& path, const RunBook& book) {
  replace_file(path, fmt::format("{}\n{}\n{}\n", file_header, book.summary().dump(), book.content().dump()),
               0600, Durable::no);
}

std::string read_runs(const std::string& path) { return read_part(path, Part::content); }

Json list_runs(const service::Home& home, size_t limit) {
  Json::Array rows;
  for (const uint32_t job : jobs_with_runs(home)) {
    if (rows.size() >= limit) break;
    try {
      const Json runs = Json::parse(read_part(run_file(home, JobId{job}), Part::summary));
      for (const Json& run : runs.items()) {
        if (run.is<Json::Object>()) rows.emplace_back(run).set("job", job);
      }
    } catch (const Failure&) {
      // The job's own page says what is wrong with its file.
      continue;
    }
  }
  return rows;
}

}  // namespace rt::raylet
