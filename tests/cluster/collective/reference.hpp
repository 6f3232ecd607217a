/// Checks every collective against a serial reference, from inside a member.
#pragma once

#include <algorithm>
#include <rt/collective.hpp>

namespace reference {

namespace collective = rt::collective;
using collective::Op;

/// Keeps a call's numbers in host memory. Another such class can keep them elsewhere.
template <class T>
class HostStore {
 public:
  explicit HostStore(std::vector<T> numbers) : numbers_(std::move(numbers)) {}
  collective::Buffer buffer() { return numbers_; }
  std::vector<T> read() const { return numbers_; }

 private:
  std::vector<T> numbers_;
};

/// Its numbers are small and whole, so that every sum is exact in every type.
template <class T, template <class> class Store>
class Checker {
 public:
  using Numbers = std::vector<T>;

  Checker(size_t count, std::string& wrong) : count_(count), wrong_(wrong) {}

  void check_all(std::initializer_list<Op> ops) {
    for (const Op op : ops) {
      check_allreduce(op);
      check_reduce(op);
      check_reduce_scatter(op, even_counts());
    }
    check_reduce_scatter(Op::sum, uneven_counts());
    check_broadcast();
    check_allgather(std::vector(size_, count_));
    check_allgather(uneven_counts());
    check_all_to_all();
    check_ring();
    collective::barrier();
  }

 private:
  static Numbers of_rank(int rank, size_t count) {
    Numbers numbers(count);
    T* const plain = numbers.data();
    constexpr int lowest = T(-1) < T(0) ? -9 : 0;
    for (size_t i = 0; i < count; ++i)
      plain[i] = T(int64_t((i * (rank + 2) + i / 1009 + rank * 7) % 23) + lowest);
    return numbers;
  }

  Numbers reduced(Op op, size_t count) const {
    Numbers all = of_rank(0, count);
    T* const out = all.data();
    for (int rank = 1; rank < size_; ++rank) {
      const Numbers more = of_rank(rank, count);
      const T* const in = more.data();
      for (size_t i = 0; i < count; ++i)
        out[i] = op == Op::min   ? std::min(out[i], in[i])
                 : op == Op::max ? std::max(out[i], in[i])
                                 : T(out[i] + in[i]);
    }
    for (size_t i = 0; i < count && op == Op::mean; ++i) out[i] = T(out[i] / size_);
    return all;
  }

  std::vector<size_t> even_counts() const {
    std::vector<size_t> counts(size_, count_ / size_);
    for (size_t i = 0; i < count_ % size_; ++i) ++counts[i];
    return counts;
  }
  /// Every third is empty.
  std::vector<size_t> uneven_counts() const {
    std::vector<size_t> counts(size_);
    for (int rank = 0; rank < size_; ++rank) counts[rank] = (rank + 1) % 3 * count_ / 2;
    return counts;
  }

  /// A mean may be a product with a reciprocal, and so differ in its last place.
  void expect(const char* call, const Store<T>& store, const Numbers& wanted, Op op = Op::sum) {
    const auto is_near = [op](T a, T b) {
      return a == b ||
             (op == Op::mean && std::is_floating_point_v<T> && std::abs(double(a) - double(b)) < 1e-5);
    };
    const Numbers found = store.read();
    if (found == wanted || std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), is_near))
      return;
    wrong_ += std::string(call) + " (op " + std::to_string(int(op)) + ") of " + std::to_string(count_) +
              " of type " + std::to_string(int(collective::type_of<T>())) + " in rank " +
              std::to_string(rank_) + "\n";
  }

  void check_allreduce(Op op) {
    Store<T> data(of_rank(rank_, count_));
    collective::allreduce(data.buffer(), op);
    expect("allreduce", data, reduced(op, count_), op);
  }

  void check_reduce(Op op) {
    const int root = (int(op) + 1) % size_;
    Store<T> data(of_rank(rank_, count_));
    collective::reduce(data.buffer(), root, op);
    expect("reduce", data, rank_ == root ? reduced(op, count_) : of_rank(rank_, count_), op);
  }

  void check_reduce_scatter(Op op, const std::vector<size_t>& counts) {
    size_t start = 0;
    size_t total = 0;
    for (int rank = 0; rank < size_; ++rank) (rank < rank_ ? start : total) += counts[rank];
    total += start;
    Store<T> all(of_rank(rank_, total));
    Store<T> mine{Numbers(counts[rank_])};
    collective::reduce_scatter(all.buffer(), mine.buffer(), op,
                               counts == even_counts() ? std::span<const size_t>() : counts);
    const Numbers whole = reduced(op, total);
    expect("reduce_scatter", mine, Numbers(whole.begin() + start, whole.begin() + start + counts[rank_]), op);
    expect("reduce_scatter's input", all, of_rank(rank_, total));
  }

  void check_broadcast() {
    for (int root = 0; root < size_; ++root) {
      Store<T> data(of_rank(rank_, count_));
      collective::broadcast(data.buffer(), root);
      expect("broadcast", data, of_rank(root, count_));
    }
  }

  void check_allgather(const std::vector<size_t>& counts) {
    Numbers wanted;
    for (int rank = 0; rank < size_; ++rank) {
      const Numbers block = of_rank(rank, counts[rank]);
      wanted.insert(wanted.end(), block.begin(), block.end());
    }
    Store<T> mine(of_rank(rank_, counts[rank_]));
    Store<T> all{Numbers(wanted.size())};
    const bool is_even = counts == std::vector(size_, count_);
    collective::allgather(mine.buffer(), all.buffer(), is_even ? std::span<const size_t>() : counts);
    expect("allgather", all, wanted);
  }

  void check_all_to_all() {
    Numbers wanted;
    for (int rank = 0; rank < size_; ++rank) {
      const Numbers theirs = of_rank(rank, count_ * (rank_ + 1));
      wanted.insert(wanted.end(), theirs.end() - count_, theirs.end());
    }
    Store<T> sent(of_rank(rank_, count_ * size_));
    Store<T> received{Numbers(count_ * size_)};
    collective::all_to_all(sent.buffer(), received.buffer());
    expect("all_to_all", received, wanted);
  }

  void check_ring() {
    const int before = (rank_ + size_ - 1) % size_;
    for (const int extra : {0, 1})
      collective::send(Store<T>(of_rank(rank_ + extra, count_)).buffer(), (rank_ + 1) % size_);
    for (const int extra : {0, 1}) {
      Store<T> received{Numbers(count_)};
      collective::receive(received.buffer(), before);
      expect("receive", received, of_rank(before + extra, count_));
    }
  }

  const int rank_ = collective::rank();
  const int size_ = collective::size();
  size_t count_;
  std::string& wrong_;
};

/// A line for each call that gave a wrong result.
template <template <class> class Store = HostStore>
std::string wrong_results() {
  std::string wrong;
  const auto every_op = {Op::sum, Op::mean, Op::min, Op::max};
  for (const size_t count : {0, 1, 2, 1001}) Checker<float, Store>(count, wrong).check_all(every_op);
  // Longer than what shared memory takes in one step, and than what nodes send each other whole.
  Checker<double, Store>(70'001, wrong).check_all({Op::sum});
  Checker<double, Store>(7, wrong).check_all(every_op);
  Checker<int8_t, Store>(7, wrong).check_all(every_op);
  Checker<uint8_t, Store>(7, wrong).check_all(every_op);
  Checker<int16_t, Store>(7, wrong).check_all(every_op);
  Checker<uint16_t, Store>(7, wrong).check_all(every_op);
  Checker<int32_t, Store>(7, wrong).check_all(every_op);
  Checker<uint32_t, Store>(7, wrong).check_all(every_op);
  Checker<int64_t, Store>(7, wrong).check_all(every_op);
  Checker<uint64_t, Store>(7, wrong).check_all(every_op);
  return wrong;
}

}  // namespace reference
