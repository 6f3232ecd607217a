/// The calls of calls.hpp, which here return at once. They run in the order in which they were made, and
/// their buffers must last until they finish.
#pragma once

#include <memory>
#include <rt/async.hpp>
#include <rt/collective/request.hpp>

namespace rt::collective {
namespace detail {

inline Async<void> start(const Request& request) {
  const auto done = [](void* context, rt_status status, const char* message) noexcept {
    const std::unique_ptr<Promise<void>> promise(static_cast<Promise<void>*>(context));
    try {
      if (status != RT_OK) raise(status, message);
      promise->set_value();
    } catch (...) {
      promise->set_exception(std::current_exception());
    }
  };
  auto promise = std::make_unique<Promise<void>>();
  // The other members count on the call, and it writes to its buffers, so cancelling waits for it.
  promise->on_cancel([] {});
  Async<void> finished = promise->async();
  request.hand_over(
      [&](const rt_collective_call* call) { return library().start(call, done, promise.get()); });
  static_cast<void>(promise.release());
  return finished;
}

}  // namespace detail

namespace async {

inline Async<void> allreduce(Buffer data, Op op = Op::sum) {
  return detail::start({.kind = Kind::allreduce, .outputs = {&data, 1}, .op = op});
}
inline Async<void> allreduce_fused(std::span<const Buffer> data, Fusion fusion = {}) {
  return detail::start({.kind = Kind::allreduce, .outputs = data, .op = fusion.op, .fp16 = fusion.fp16});
}
inline Async<void> broadcast(Buffer data, int root = 0) {
  return detail::start({.kind = Kind::broadcast, .outputs = {&data, 1}, .peer = root});
}
inline Async<void> reduce(Buffer data, int root = 0, Op op = Op::sum) {
  return detail::start({.kind = Kind::reduce, .outputs = {&data, 1}, .op = op, .peer = root});
}
inline Async<void> allgather(ConstBuffer mine, Buffer all, std::span<const size_t> counts = {}) {
  return detail::start({.kind = Kind::allgather, .input = mine, .outputs = {&all, 1}, .counts = counts});
}
inline Async<void> reduce_scatter(ConstBuffer all, Buffer mine, Op op = Op::sum,
                                  std::span<const size_t> counts = {}) {
  return detail::start(
      {.kind = Kind::reduce_scatter, .input = all, .outputs = {&mine, 1}, .op = op, .counts = counts});
}
inline Async<void> all_to_all(ConstBuffer sent, Buffer received) {
  return detail::start({.kind = Kind::all_to_all, .input = sent, .outputs = {&received, 1}});
}
inline Async<void> send(ConstBuffer data, int to) {
  return detail::start({.kind = Kind::send, .input = data, .peer = to});
}
inline Async<void> receive(Buffer data, int from) {
  return detail::start({.kind = Kind::receive, .outputs = {&data, 1}, .peer = from});
}
inline Async<void> barrier() { return detail::start({.kind = Kind::barrier}); }

}  // namespace async
}  // namespace rt::collective
