#pragma once

#include <string>

namespace rt::jobs {

/// A trial that is killed leaves its scratch folder behind. This removes those from every node when it goes.
class TrialFolders {
 public:
  TrialFolders();
  TrialFolders(const TrialFolders&) = delete;
  ~TrialFolders();

  /// What their names must start with.
  const std::string& prefix() const { return prefix_; }

 private:
  std::string prefix_;
};

}  // namespace rt::jobs
