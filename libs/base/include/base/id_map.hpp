#pragma once

#include <array>
#include <bit>

#include "base/hash_map.hpp"
#include "base/pool.hpp"

namespace rt {

/// A pointer or a count for each object. A process mints consecutive ids, so they are kept in pages: an entry
/// costs little more than its value, neighbours share a cache line, and growing moves a thirty-second as
/// much.
template <class Value>
class IdMap {
  static constexpr uint64_t page_size = 32;
  struct Page {
    uint32_t used = 0;
    std::array<Value, page_size> values{};
  };
  using Pages = HashMap<ObjectId, Page*>;

 public:
  /// Null or zero if there is none.
  Value get(ObjectId id) const {
    const auto found = pages_.find(key_of(id));
    return found == pages_.end() ? Value{} : found->second->values[id.serial % page_size];
  }
  bool contains(ObjectId id) const { return get(id) != Value{}; }

  /// The caller must leave the entry other than null or zero.
  Value& operator[](ObjectId id) {
    Page*& page = pages_[key_of(id)];
    if (page == nullptr) page = pool_.take();
    const uint32_t bit = 1U << id.serial % page_size;
    size_ += (page->used & bit) == 0 ? 1 : 0;
    page->used |= bit;
    return page->values[id.serial % page_size];
  }

  /// The entry must exist.
  void erase(ObjectId id) {
    const auto found = pages_.find(key_of(id));
    Page* page = found->second;
    page->values[id.serial % page_size] = Value{};
    page->used &= ~(1U << id.serial % page_size);
    --size_;
    if (page->used != 0) return;
    pages_.erase(found);
    pool_.give_back(page);
  }

  size_t size() const { return size_; }

  /// Gives the memory of a burst back, if the map is empty.
  void trim() {
    if (size_ == 0) pages_ = Pages();
    pool_.trim();
  }

  class Iterator {
   public:
    explicit Iterator(typename Pages::const_iterator page) : page_(page) {}
    std::pair<ObjectId, Value> operator*() const {
      const unsigned slot = std::countr_zero(page_->second->used & ~passed_);
      return {{page_->first.owner, page_->first.serial * page_size + slot}, page_->second->values[slot]};
    }
    Iterator& operator++() {
      const uint32_t left = page_->second->used & ~passed_;
      const bool was_last = std::has_single_bit(left);
      passed_ = was_last ? 0 : passed_ | (left & -left);
      if (was_last) ++page_;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    typename Pages::const_iterator page_;
    uint32_t passed_ = 0;
  };
  Iterator begin() const { return Iterator(pages_.begin()); }
  Iterator end() const { return Iterator(pages_.end()); }

 private:
  static ObjectId key_of(ObjectId id) { return {id.owner, id.serial / page_size}; }

  Pages pages_;
  Pool<Page> pool_;
  size_t size_ = 0;
};

}  // namespace rt
