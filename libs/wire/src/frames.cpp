// The dialler sends `frames_mark` and shakes hands. The other end answers with its protocol's version, and
// then only reads: each frame is its size in 8 bytes, and its bytes.
#include "wire/frames.hpp"

#include <fmt/core.h>

#include <utility>

#include "transport.hpp"
#include "wire/errors.hpp"

namespace rt::wire {
namespace {

/// A task's arguments are the largest thing in a frame.
constexpr uint64_t max_frame_bytes = 4 * limits::ring_message_bytes;
constexpr size_t kept_buffer_bytes = 2 * limits::mib;

class Receiver {
 public:
  Receiver(kj::Own<kj::AsyncIoStream> stream, FrameHandler on_frame)
      : stream_(kj::mv(stream)), on_frame_(std::move(on_frame)) {}

  kj::Promise<void> run() {
    return stream_->write(&protocol_version, sizeof protocol_version).then([this] { return read_all(); });
  }

 private:
  kj::Promise<void> read_all() {
    return stream_->read(&size_, sizeof size_)
        .then([this] {
          if (size_ > max_frame_bytes) throw Failure("it sent a frame that is too large");
          if (size_ > buffer_.size() || buffer_.size() > kept_buffer_bytes)
            buffer_ = kj::heapArray<char>(size_);
          // TLS takes a read of nothing for the end of the stream.
          return size_ > 0 ? stream_->read(buffer_.begin(), size_) : kj::READY_NOW;
        })
        .then([this] {
          return on_frame_({buffer_.begin(), size_});
        })
        .then([this] { return read_all(); });
  }

  kj::Own<kj::AsyncIoStream> stream_;
  FrameHandler on_frame_;
  uint64_t size_ = 0;
  kj::Array<char> buffer_;
};

kj::Promise<kj::Own<kj::AsyncIoStream>> greet(kj::Own<kj::AsyncIoStream> stream) {
  auto version = kj::heap<uint32_t>();
  kj::Promise<void> heard = stream->read(version.get(), sizeof(uint32_t));
  return heard.then([stream = kj::mv(stream), version = kj::mv(version)]() mutable {
    if (*version == protocol_version) return kj::mv(stream);
    throw Failure(
        fmt::format("wrong version: it speaks protocol {}, and this node {}", *version, protocol_version));
  });
}

}  // namespace

kj::Promise<void> receive_frames(kj::Own<kj::AsyncIoStream> stream, FrameHandler on_frame) {
  auto receiver = kj::heap<Receiver>(kj::mv(stream), std::move(on_frame));
  return receiver->run().attach(kj::mv(receiver));
}

FrameSender::FrameSender(kj::AsyncIoContext& io, Identity& identity, const std::string& address,
                         Duration timeout) {
  const auto route = std::make_shared<Route>();
  auto greeted = dial(io, identity, address, Carrying::frames, route)
                     .then([](kj::Own<kj::AsyncIoStream> stream) { return greet(kj::mv(stream)); })
                     .then([this](kj::Own<kj::AsyncIoStream> stream) { stream_ = kj::mv(stream); });
  lost_ = in_time(io, kj::mv(greeted), timeout, "the node at " + address, route).then([this] {
    auto byte = kj::heap<char>();
    auto closed =
        stream_->tryRead(byte.get(), 1, 1).attach(kj::mv(byte)).then([](size_t) -> kj::Promise<void> {
          return refusal("it closed the link");
        });
    return write_all().exclusiveJoin(kj::mv(closed));
  });
}

void FrameSender::send(std::string frame) {
  unsent_.push_back(std::move(frame));
  if (more_.get() != nullptr) std::exchange(more_, nullptr)->fulfill();
}

kj::Promise<void> FrameSender::write_all() {
  if (unsent_.empty()) {
    auto pair = kj::newPromiseAndFulfiller<void>();
    more_ = kj::mv(pair.fulfiller);
    return pair.promise.then([this] { return write_all(); });
  }
  // A small frame goes with its size in one TLS record.
  std::string& frame = unsent_.front();
  size_ = frame.size();
  const bool is_small = frame.size() < 16 * limits::kib;
  if (is_small) frame.insert(0, reinterpret_cast<const char*>(&size_), sizeof size_);
  pieces_[0] = kj::arrayPtr(&size_, 1).asBytes();
  pieces_[1] = kj::arrayPtr(frame.data(), frame.size()).asBytes();
  return stream_->write(kj::arrayPtr(pieces_ + (is_small ? 1 : 0), pieces_ + 2)).then([this] {
    unsent_.pop_front();
    return write_all();
  });
}

}  // namespace rt::wire
