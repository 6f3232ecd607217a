#include "buffered_stream.hpp"

#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "base/limits.hpp"

namespace rt::wire {
namespace {

constexpr size_t buffer_bytes = 128 * limits::kib;

using Pieces = kj::ArrayPtr<const kj::ArrayPtr<const kj::byte>>;

class Wrapper : public kj::AsyncIoStream {
 public:
  explicit Wrapper(kj::Own<kj::AsyncIoStream> stream) : inner(kj::mv(stream)) {}
  kj::Promise<void> whenWriteDisconnected() override { return inner->whenWriteDisconnected(); }
  void shutdownWrite() override { inner->shutdownWrite(); }
  void abortRead() override { inner->abortRead(); }

 protected:
  kj::Own<kj::AsyncIoStream> inner;
};

class WithFirstByte final : public Wrapper {
 public:
  WithFirstByte(kj::Own<kj::AsyncIoStream> stream, kj::byte first) : Wrapper(kj::mv(stream)), first_(first) {}

  kj::Promise<size_t> tryRead(void* target, size_t least, size_t most) override {
    if (!first_ || most == 0) return inner->tryRead(target, least, most);
    auto* bytes = static_cast<kj::byte*>(target);
    *bytes = *std::exchange(first_, std::nullopt);
    if (least <= 1) return size_t{1};
    return inner->tryRead(bytes + 1, least - 1, most - 1).then([](size_t count) { return count + 1; });
  }
  kj::Promise<void> write(const void* source, size_t size) override { return inner->write(source, size); }
  kj::Promise<void> write(Pieces pieces) override { return inner->write(pieces); }

 private:
  std::optional<kj::byte> first_;
};

class Buffered final : public Wrapper {
 public:
  using Wrapper::Wrapper;

  kj::Promise<size_t> tryRead(void* target, size_t least, size_t most) override {
    const size_t count = std::min(most, unread_.size());
    if (count > 0) std::memcpy(target, unread_.begin(), count);
    unread_ = unread_.slice(count, unread_.size());
    if (count >= least) return count;
    return inner->tryRead(input_.begin(), 1, input_.size())
        .then([=, this](size_t got) -> kj::Promise<size_t> {
          if (got == 0) return count;
          unread_ = input_.slice(0, got);
          return tryRead(static_cast<kj::byte*>(target) + count, least - count, most - count)
              .then([count](size_t more) { return count + more; });
        });
  }

  kj::Promise<void> write(const void* source, size_t size) override {
    const kj::ArrayPtr<const kj::byte> piece(static_cast<const kj::byte*>(source), size);
    return write(Pieces(&piece, 1));
  }

  kj::Promise<void> write(Pieces pieces) override {
    if (failure_) return kj::cp(*failure_);
    for (const auto& piece : pieces) held_.insert(held_.end(), piece.begin(), piece.end());
    if (!std::exchange(is_flushing_, true)) {
      flushed_ = kj::evalLast([this] { return flush(); }).eagerlyEvaluate([this](kj::Exception&& error) {
        if (room_.get() != nullptr) room_->reject(kj::cp(error));
        failure_.emplace(kj::mv(error));
      });
    }
    if (held_.size() < buffer_bytes) return kj::READY_NOW;
    auto pair = kj::newPromiseAndFulfiller<void>();
    room_ = kj::mv(pair.fulfiller);
    return kj::mv(pair.promise);
  }

 private:
  kj::Promise<void> flush() {
    is_flushing_ = !held_.empty();
    if (!is_flushing_) return kj::READY_NOW;
    leaving_.swap(held_);
    held_.clear();
    if (room_.get() != nullptr) std::exchange(room_, nullptr)->fulfill();
    return inner->write(leaving_.data(), leaving_.size()).then([this] {
      return kj::evalLast([this] { return flush(); });
    });
  }

  /// Its pages cost memory only once a read has filled them.
  kj::Array<kj::byte> input_ = kj::heapArray<kj::byte>(buffer_bytes);
  kj::ArrayPtr<kj::byte> unread_;
  std::vector<kj::byte> held_;
  std::vector<kj::byte> leaving_;
  bool is_flushing_ = false;
  std::optional<kj::Exception> failure_;
  kj::Own<kj::PromiseFulfiller<void>> room_;
  kj::Promise<void> flushed_ = nullptr;
};

}  // namespace

kj::Own<kj::AsyncIoStream> buffered(kj::Own<kj::AsyncIoStream> stream) {
  return kj::heap<Buffered>(kj::mv(stream));
}

kj::Own<kj::AsyncIoStream> with_first_byte(kj::Own<kj::AsyncIoStream> stream, kj::byte first) {
  return kj::heap<WithFirstByte>(kj::mv(stream), first);
}

}  // namespace rt::wire
