/// A place for one test to run `rt` in, apart from every other test and from the user's own cluster.
///
///     Sandbox box;
///     box.start_head({"--num-cpus", "2"});
///     CHECK(box.rt({"submit", library}).out == "2411\n");
#pragma once

#include "base/json.hpp"
#include "support/process.hpp"

namespace rt::test {

Words joined(Words first, const Words& second);
/// Throws a Failure, with the output, unless the command that had these arguments succeeded.
Result expect_success(const Words& arguments, Result result);

/// A new folder that goes with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string path(const std::string& name) const { return path_ + "/" + name; }
  /// Makes the folders on the way, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::string path_;
};

/// The names in a folder, sorted.
Words list_folder(const std::string& path);

/// A live process, and its short name, such as "rt-raylet".
struct ProcessEntry {
  pid_t pid = 0;
  std::string name;
};

std::string process_name(pid_t pid);

/// Commands run in the folder, with an RT_HOME and a TMPDIR inside it, and with no RT_ADDRESS or
/// CUDA_VISIBLE_DEVICES. Whatever they leave running is killed at the end.
class Sandbox : public TemporaryFolder {
 public:
  explicit Sandbox(const std::string& home_name = "home");
  ~Sandbox();

  /// The build folder's, or that of the installation at RT_TEST_PREFIX.
  static std::string rt_program();
  const std::string& home() const { return home_; }
  /// Where private clusters have their homes.
  std::string temporary() const { return path("tmp"); }
  /// For running another program here, such as `taskset` in front of `rt`.
  RunOptions options(const Environment& environment = {}) const;

  Result rt(const Words& arguments, const Environment& environment = {}, Duration timeout = patience) const;
  Process rt_in_background(const Words& arguments, const Environment& environment = {}) const;
  /// These add `--port 0` and `--json`. They throw a Failure, with the output, if the command fails.
  void start_head(const Words& flags = {}, const Environment& environment = {}) const;
  Json json(const Words& arguments) const;

  /// All that was started here and still lives: commands, services, workers and their children.
  std::vector<ProcessEntry> processes() const;
  std::vector<pid_t> processes_named(std::string_view name) const;

 private:
  std::string home_;
};

}  // namespace rt::test
