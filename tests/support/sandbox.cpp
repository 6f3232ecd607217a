#include "support/sandbox.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/home.hpp"
#include "service/process.hpp"

namespace rt::test {
namespace {

/// Every process inherits it, so it marks a sandbox's processes even after their parents have died.
constexpr const char* marker = "RT_TEST_SANDBOX";

std::string process_file(pid_t pid, const char* name) {
  return try_read_file(fmt::format("/proc/{}/{}", pid, name)).value_or("");
}

}  // namespace

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Result expect_success(const Words& arguments, Result result) {
  if (result.status == 0) return result;
  throw Failure(
      fmt::format("`{}` gave status {}\n{}{}", join(arguments, " "), result.status, result.out, result.err));
}

std::string process_name(pid_t pid) { return std::string(trim(process_file(pid, "comm"))); }

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "rt-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) fail_with_errno("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() { service::remove_tree(path_); }

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  replace_file(path(name), content, 0600, Durable::no);
  return path(name);
}

Words list_folder(const std::string& path) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Sandbox::Sandbox(const std::string& home_name) : home_(path(home_name)) {
  std::filesystem::create_directory(temporary());
}

Sandbox::~Sandbox() {
  wait_until([this] {
    const std::vector<ProcessEntry> left = processes();
    // A supervisor that is stopped first cannot restart what is killed.
    for (const ProcessEntry& process : left) ::kill(process.pid, SIGSTOP);
    for (const ProcessEntry& process : left) ::kill(process.pid, SIGKILL);
    return left.empty();
  });
}

std::string Sandbox::rt_program() {
  const char* prefix = std::getenv("RT_TEST_PREFIX");
  return std::string(prefix != nullptr ? prefix : RT_BUILD_DIR) + "/bin/rt";
}

RunOptions Sandbox::options(const Environment& environment) const {
  RunOptions options{.environment = environment, .directory = path()};
  options.environment.insert({{"RT_HOME", home_},
                              {"TMPDIR", temporary()},
                              {"RT_ADDRESS", std::nullopt},
                              {"CUDA_VISIBLE_DEVICES", std::nullopt},
                              {marker, path()}});
  return options;
}

Result Sandbox::rt(const Words& arguments, const Environment& environment, Duration timeout) const {
  return rt_in_background(arguments, environment).wait(timeout);
}

Process Sandbox::rt_in_background(const Words& arguments, const Environment& environment) const {
  return Process(joined({rt_program()}, arguments), options(environment));
}

void Sandbox::start_head(const Words& flags, const Environment& environment) const {
  const Words arguments = joined({"start", "--head", "--port", "0"}, flags);
  expect_success(arguments, rt(arguments, environment));
}

Json Sandbox::json(const Words& arguments) const {
  return Json::parse(expect_success(arguments, rt(joined(arguments, {"--json"}))).out);
}

std::vector<ProcessEntry> Sandbox::processes() const {
  const std::string mark = fmt::format("{}={}", marker, path()) + '\0';
  std::set<pid_t> pids;
  for (const std::string& name : list_folder("/proc")) {
    const pid_t pid = std::atoi(name.c_str());
    if (pid <= 0 || pids.contains(pid) || !contains(process_file(pid, "environ"), mark)) continue;
    // A child may have been given an environment without the marker.
    for (pid_t descendant : service::descendants(pid)) pids.insert(descendant);
    pids.insert(pid);
  }
  std::vector<ProcessEntry> entries;
  for (pid_t pid : pids) {
    if (is_alive(pid)) entries.push_back({pid, process_name(pid)});
  }
  return entries;
}

std::vector<pid_t> Sandbox::processes_named(std::string_view name) const {
  std::vector<pid_t> pids;
  for (const ProcessEntry& process : processes()) {
    if (process.name == name) pids.push_back(process.pid);
  }
  return pids;
}

}  // namespace rt::test
