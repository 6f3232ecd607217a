/// Containers that allocate nothing in the usual case.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace rt::node {

/// A vector of plain items whose first needs no allocation. With `no_unique_address`, a member of 4 bytes
/// fits behind it.
template <class T>
class Few {
 public:
  Few() : one_() {}
  Few(Few&& other) noexcept : one_() { *this = std::move(other); }
  Few& operator=(Few&& other) noexcept {
    if (size_ > 1) delete[] many_;
    size_ = std::exchange(other.size_, 0);
    size_ > 1 ? void(many_ = other.many_) : void(one_ = size_ == 1 ? other.one_ : T());
    return *this;
  }
  ~Few() {
    if (size_ > 1) delete[] many_;
  }

  void push_back(T item) {
    if (size_ == 1 || (size_ >= least_room && std::has_single_bit(size_))) {
      T* more = new T[std::max(2 * size_, least_room)];
      std::copy(begin(), end(), more);
      if (size_ > 1) delete[] many_;
      many_ = more;
    }
    size_ == 0 ? void(one_ = item) : void(many_[size_] = item);
    ++size_;
  }
  size_t size() const { return size_; }
  const T* begin() const { return size_ > 1 ? many_ : &one_; }
  const T* end() const { return begin() + size_; }

 private:
  static constexpr uint32_t least_room = 4;

  union {
    T one_;
    T* many_;
  };
  uint32_t size_ = 0;
};

/// Members that few records have, kept apart so that the many stay small. They read as their defaults until
/// they are first edited.
template <class T>
class Rare {
 public:
  const T* operator->() const { return members_ ? members_.get() : &defaults; }
  T& edit() { return *(members_ ? members_ : members_ = std::make_unique<T>()); }
  explicit operator bool() const { return members_ != nullptr; }

 private:
  static inline const T defaults{};
  std::unique_ptr<T> members_;
};

template <class T>
struct Links {
  T* previous = nullptr;
  T* next = nullptr;
};

/// A list that is threaded through its items, so that any of them leaves it in constant time.
template <class T, Links<T> T::*Member>
class Chain {
 public:
  T* front() const { return front_; }
  T* back() const { return back_; }
  static T* after(const T* item) { return (item->*Member).next; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void push_back(T* item) { link(back_, item, nullptr); }
  void push_front(T* item) { link(nullptr, item, front_); }
  void remove(T* item) {
    const auto [previous, next] = item->*Member;
    (previous != nullptr ? (previous->*Member).next : front_) = next;
    (next != nullptr ? (next->*Member).previous : back_) = previous;
    --size_;
  }

  /// A copy, for loops that change the chain.
  std::vector<T*> items() const {
    std::vector<T*> all;
    for (T* item = front_; item != nullptr; item = after(item)) all.push_back(item);
    return all;
  }

 private:
  void link(T* previous, T* item, T* next) {
    item->*Member = {previous, next};
    (previous != nullptr ? (previous->*Member).next : front_) = item;
    (next != nullptr ? (next->*Member).previous : back_) = item;
    ++size_;
  }

  T* front_ = nullptr;
  T* back_ = nullptr;
  size_t size_ = 0;
};

}  // namespace rt::node
