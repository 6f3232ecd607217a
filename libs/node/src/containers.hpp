/// Containers that allocate nothing in the usual case.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace rt::node {

/// A vector whose first item needs no allocation.
template <class T>
class Few {
 public:
  void push_back(T item) {
    if (size_ == 1) many_.push_back(one_);
    if (size_++ == 0) {
      one_ = item;
    } else {
      many_.push_back(item);
    }
  }
  void clear() { *this = {}; }
  size_t size() const { return size_; }
  const T* begin() const { return size_ > 1 ? many_.data() : &one_; }
  const T* end() const { return begin() + size_; }

 private:
  T one_{};
  size_t size_ = 0;
  std::vector<T> many_;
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
