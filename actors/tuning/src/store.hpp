/// A study's folder. docs/tuning.md gives the format.
#pragma once

#include <rt/rt.hpp>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/time.hpp"
#include "engine.hpp"

namespace rt::tuning {

struct Checkpoint {
  /// Of the report that it came with.
  double time = 0;
  Ref<std::string> bytes{};
};

/// With no folder, it keeps checkpoints in the object store alone. A Failure names the folder.
class Store {
 public:
  static constexpr size_t max_log_bytes = 16 << 20;

  /// Takes the folder for this process. It refuses one that has another study, unless that has no score.
  Store(const Space& space, const Options& options);
  ~Store() { sync(); }

  /// What earlier runs have left. It is given once.
  std::vector<Change> take_history() { return std::move(history_); }

  void append(const Change& change);
  /// What was appended then survives this process, and within a tenth of a second a power cut too.
  void flush();

  void keep_checkpoint(int trial, const Checkpoint& checkpoint);
  /// Its ref is unset if there is none.
  Checkpoint checkpoint(int trial);
  void drop_checkpoint(int trial);

  void log(int trial, const std::string& text) const;
  /// Empty with no folder.
  std::string log_path(int trial) const;
  void write_exports(const Result& result) const;

 private:
  void open(const Json& header);
  void sync();
  std::string checkpoint_path(int trial) const { return folder_ + "/checkpoints/" + std::to_string(trial); }

  const Space& space_;
  std::string folder_;
  Fd lock_;
  Fd journal_;
  std::vector<Change> history_;
  std::string unwritten_;
  Instant sync_at_ = never;
  std::map<int, Checkpoint> checkpoints_;
  std::set<int> on_disk_;
};

}  // namespace rt::tuning
