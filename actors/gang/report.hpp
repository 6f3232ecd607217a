/// Why a gang has failed: the first cause on top, and each error once.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace rt::gang {

struct RankFailure {
  int rank = 0;
  std::string node;
  /// As a shell would report it.
  int status = 1;
  /// Such as "exited with status 3". It may go on with indented lines of advice.
  std::string cause;
  /// The last of its standard error.
  std::vector<std::string> lines;

  /// Its last words are those of a collective library whose peer has gone.
  bool is_echo() const;
};

struct Report {
  std::string text;
  /// The first failure's.
  int status = 0;
  /// The ranks' lines that `text` has.
  std::set<std::string> quoted;
};

/// `failures` are in the order in which they came, and not empty. `stopped` are the ranks that rt then ended.
Report write_report(std::vector<RankFailure> failures, const std::set<int>& stopped);

/// Such as "0-3,7".
std::string ranges_of(const std::set<int>& ranks);

}  // namespace rt::gang
