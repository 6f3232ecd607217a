/// The blocking calls. Every member makes the same ones in the same order, `send` and `receive` aside.
#pragma once

#include <rt/api/options.hpp>
#include <rt/collective/request.hpp>

namespace rt::collective {
namespace detail {

inline rt_collective_place place(bool with_local) {
  rt_collective_place found{};
  check(library().place(with_local ? 1 : 0, &found));
  return found;
}

}  // namespace detail

/// In an elastic group, these two change whenever it forms anew.
inline int rank() { return detail::place(false).rank; }
inline int size() { return detail::place(false).size; }
/// Among the members on this node. These two wait until every member has made some call.
inline int local_rank() { return detail::place(true).local_rank; }
inline int local_size() { return detail::place(true).local_size; }

/// The IP address at which the other members reach this one, for a library that makes its own connections. It
/// waits as `local_rank` does.
inline std::string address() {
  const char* text = nullptr;
  detail::check(detail::library().address(&text));
  return text;
}

/// How long this member's calls wait for the others: five minutes unless set.
inline void set_timeout(Seconds timeout) { detail::check(detail::library().set_timeout(timeout.count)); }

/// After a `CollectiveError` or a member's restart, calls fail until every member has called this.
inline void reset() {
  int32_t source = 0;
  detail::check(detail::library().regroup(0, &source));
}

/// Leaves the same bits in every member's `data`.
inline void allreduce(Buffer data, Op op = Op::sum) {
  detail::run({.kind = Kind::allreduce, .outputs = {&data, 1}, .op = op});
}

template <class Number>
  requires std::is_arithmetic_v<Number>
[[nodiscard]] Number allreduce(Number value, Op op = Op::sum) {
  allreduce(Buffer(&value, 1), op);
  return value;
}

/// Reduces many buffers in one exchange. Adasum weighs each buffer by itself.
inline void allreduce_fused(std::span<const Buffer> data, Fusion fusion = {}) {
  detail::run({.kind = Kind::allreduce, .outputs = data, .op = fusion.op, .fp16 = fusion.fp16});
}

inline void broadcast(Buffer data, int root = 0) {
  detail::run({.kind = Kind::broadcast, .outputs = {&data, 1}, .peer = root});
}

/// Only the root's `data` changes.
inline void reduce(Buffer data, int root = 0, Op op = Op::sum) {
  detail::run({.kind = Kind::reduce, .outputs = {&data, 1}, .op = op, .peer = root});
}

/// `all` gets every member's `mine`, in order of rank. They are of one size, unless `counts` gives each.
/// `mine` may be this member's block of `all`.
inline void allgather(ConstBuffer mine, Buffer all, std::span<const size_t> counts = {}) {
  detail::run({.kind = Kind::allgather, .input = mine, .outputs = {&all, 1}, .counts = counts});
}

/// Reduces the members' `all`, and gives each its block. Unless `counts` gives their sizes, they are as equal
/// as can be, the longer ones first.
inline void reduce_scatter(ConstBuffer all, Buffer mine, Op op = Op::sum,
                           std::span<const size_t> counts = {}) {
  detail::run(
      {.kind = Kind::reduce_scatter, .input = all, .outputs = {&mine, 1}, .op = op, .counts = counts});
}

/// Both have an equal block for each rank. Block `j` of rank `i` becomes block `i` of rank `j`.
inline void all_to_all(ConstBuffer sent, Buffer received) {
  detail::run({.kind = Kind::all_to_all, .input = sent, .outputs = {&received, 1}});
}

/// Returns without waiting for the receiver, unless over 64 MiB would then be on their way.
inline void send(ConstBuffer data, int to) { detail::run({.kind = Kind::send, .input = data, .peer = to}); }

/// Takes the oldest message from that rank, which must be of this type and size.
inline void receive(Buffer data, int from) {
  detail::run({.kind = Kind::receive, .outputs = {&data, 1}, .peer = from});
}

inline void barrier() { detail::run({.kind = Kind::barrier}); }

}  // namespace rt::collective
