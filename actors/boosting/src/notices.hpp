#pragma once

#include <map>
#include <string>
#include <vector>

namespace rt::boosting {

/// A thousand parts would say the same a thousand times, so only the first to say a thing is quoted.
class Notices {
 public:
  /// Each of `notices` names `file`, unless that is empty.
  void add(const std::vector<std::string>& notices, const std::string& file = "");
  /// Forgets those that have all of `phrases`.
  void remove(const std::vector<std::string>& phrases);

  std::vector<std::string> sentences() const;

 private:
  struct Notice {
    std::string text;
    size_t repeats = 0;
  };

  std::vector<Notice> notices_;
  std::map<std::string, size_t> index_of_gist_;
};

}  // namespace rt::boosting
