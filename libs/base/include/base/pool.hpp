#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace rt {

/// Objects at stable addresses whose memory is used again, so that steady work allocates nothing.
template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  ~Pool() {
    for (const Slab& slab : slabs_) {
      std::destroy_n(slab.items, slab.made);
      ::operator delete(slab.items, alignment_of(slab.bytes));
    }
  }

  T* take() {
    if (free_.empty()) return make();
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

  size_t in_use() const { return made_ - free_.size(); }

  /// Gives the memory of a burst back to the system, if nothing is in use. A stale pointer then reads zeros.
  void trim() {
    if (in_use() > 0 || made_ * sizeof(T) < 2 * huge_page_bytes) return;
    for (Slab& slab : slabs_) {
      if (slab.bytes == huge_page_bytes && slab.made > 0) ::madvise(slab.items, slab.bytes, MADV_DONTNEED);
      slab.made = 0;
    }
    free_ = std::vector<T*>();
    made_ = filling_ = 0;
  }

 private:
  static constexpr size_t huge_page_bytes = 2 << 20;

  struct Slab {
    T* items = nullptr;
    size_t bytes = 0;
    size_t made = 0;
  };

  static std::align_val_t alignment_of(size_t bytes) {
    return std::align_val_t(bytes == huge_page_bytes ? bytes : alignof(T));
  }

  T* make() {
    if (filling_ < slabs_.size() && slabs_[filling_].made == slabs_[filling_].bytes / sizeof(T)) ++filling_;
    if (filling_ == slabs_.size()) {
      const size_t bytes =
          std::min(slabs_.empty() ? 2 * sizeof(T) : 2 * slabs_.back().bytes, huge_page_bytes);
      slabs_.push_back({static_cast<T*>(::operator new(bytes, alignment_of(bytes))), bytes});
      // Page faults are most of the cost of a long queue. A short one would waste much of its last huge page.
      if (made_ * sizeof(T) >= 16 * huge_page_bytes) ::madvise(slabs_.back().items, bytes, MADV_HUGEPAGE);
    }
    ++made_;
    return std::construct_at(slabs_[filling_].items + slabs_[filling_].made++);
  }

  std::vector<Slab> slabs_;
  size_t filling_ = 0;
  size_t made_ = 0;
  std::vector<T*> free_;
};

}  // namespace rt
