#pragma once

#include <map>

#include "base/files.hpp"
#include "base/job.hpp"

namespace rt::cli {

/// Sorts a gang's tagged lines into FOLDER/rank.N/stdout and stderr. It is done here, and not in the job, so
/// that the files are on the user's host.
class RankFiles {
 public:
  /// Throws a Failure if the folder cannot be made.
  explicit RankFiles(std::string folder);

  /// A file that cannot be written gets a warning, and the run goes on.
  void add(LogStream stream, std::string_view text);

 private:
  void write(LogStream stream, std::string_view line);

  std::string folder_;
  std::map<LogStream, std::string> unfinished_;
  std::map<std::pair<int, LogStream>, Fd> files_;
  bool has_warned_ = false;
};

}  // namespace rt::cli
