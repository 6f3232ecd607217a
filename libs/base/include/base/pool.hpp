#pragma once

#include <deque>
#include <memory>
#include <vector>

namespace rt {

/// Objects at stable addresses whose memory is used again, so that steady work allocates nothing.
template <class T>
class Pool {
 public:
  T* take() {
    if (free_.empty()) return &all_.emplace_back();
    T* item = free_.back();
    free_.pop_back();
    return item;
  }

  /// Resets `item`, which releases whatever it owns.
  void give_back(T* item) {
    std::destroy_at(item);
    std::construct_at(item);
    free_.push_back(item);
  }

  size_t in_use() const { return all_.size() - free_.size(); }

 private:
  std::deque<T> all_;
  std::vector<T*> free_;
};

}  // namespace rt
