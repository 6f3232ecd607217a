#pragma once

#include <string>
#include <vector>

#include "records/task.hpp"

namespace rt::node {

/// The latest records of something that never stops happening.
template <class Record>
class History {
 public:
  explicit History(size_t capacity) : capacity_(capacity) {}

  /// The slot to overwrite, whose strings keep their memory.
  Record& next() {
    if (records_.size() < capacity_) return records_.emplace_back();
    Record& oldest = records_[oldest_];
    if (++oldest_ == capacity_) oldest_ = 0;
    return oldest;
  }

  size_t size() const { return records_.size(); }
  /// 0 is the newest.
  const Record& operator[](size_t age) const { return records_[(oldest_ + size() - 1 - age) % size()]; }

 private:
  size_t capacity_;
  size_t oldest_ = 0;
  std::vector<Record> records_;
};

struct PastTask {
  ObjectId id;
  JobId job{};
  const Function* function = nullptr;
  std::string custom_name;
  int pid = 0;
  uint32_t attempt = 0;
  Duration run_time{};
  /// The first line of the error, if it failed.
  std::string error;
};

struct PastActor {
  ObjectId id;
  JobId job{};
  const Function* type = nullptr;
  std::string name;
  Bundle bundle;
  int pid = 0;
  uint32_t restarts = 0;
  std::string cause;
};

inline std::string_view first_line(std::string_view text) {
  constexpr size_t longest = 300;
  return text.substr(0, std::min(text.find('\n'), longest));
}

}  // namespace rt::node
