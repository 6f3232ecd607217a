/// Which gradients are averaged together, and when. It knows nothing of libtorch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

namespace rt::detail {

struct GradientSize {
  size_t bytes = 0;
  /// Only gradients of one kind, that is of one type and device, can share a bucket.
  int kind = 0;
};

/// The indices of gradients.
using Bucket = std::vector<size_t>;

/// A backward pass reaches the last parameters first, so buckets fill from the end, each until it has
/// `bucket_bytes`. They come in the order in which they would then be complete.
inline std::vector<Bucket> plan_buckets(std::span<const GradientSize> gradients, size_t bucket_bytes) {
  struct Open {
    size_t bucket;
    size_t bytes;
  };
  std::vector<Bucket> buckets;
  std::map<int, Open> open;
  for (size_t index = gradients.size(); index-- > 0;) {
    const auto [entry, is_new] = open.try_emplace(gradients[index].kind, Open{buckets.size(), 0});
    if (is_new) buckets.emplace_back();
    buckets[entry->second.bucket].push_back(index);
    entry->second.bytes += gradients[index].bytes;
    if (entry->second.bytes >= bucket_bytes) open.erase(entry);
  }
  std::ranges::sort(buckets, [](const Bucket& a, const Bucket& b) { return a.back() > b.back(); });
  return buckets;
}

/// Hands out buckets in the plan's order, whatever order the gradients come in. So members whose backward
/// passes differ still make the same calls.
class BucketQueue {
 public:
  explicit BucketQueue(std::vector<Bucket> plan) : plan_(std::move(plan)) {
    for (const Bucket& bucket : plan_) has_come_.resize(has_come_.size() + bucket.size());
  }

  /// False if it had come before.
  bool mark(size_t gradient) {
    const bool is_new = !has_come_[gradient];
    has_come_[gradient] = true;
    return is_new;
  }
  /// The pass is over, so what has not come never will.
  void mark_all() { has_come_.assign(has_come_.size(), true); }

  /// Null if the next is not complete, or there is none.
  const Bucket* take() {
    if (next_ == plan_.size()) return nullptr;
    const Bucket& bucket = plan_[next_];
    while (seen_ < bucket.size() && has_come_[bucket[seen_]]) ++seen_;
    if (seen_ < bucket.size()) return nullptr;
    seen_ = 0;
    return &plan_[next_++];
  }

 private:
  std::vector<Bucket> plan_;
  std::vector<bool> has_come_;
  size_t next_ = 0;
  /// How many of the next bucket's first gradients are known to have come.
  size_t seen_ = 0;
};

}  // namespace rt::detail
