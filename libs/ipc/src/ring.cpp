#include "ipc/ring.hpp"

#include <algorithm>
#include <cstring>

#include "base/failure.hpp"

namespace rt::ipc {
namespace {

/// Records are padded to the size of this header, so a header never wraps round the end.
struct RecordHeader {
  uint32_t size;
  uint32_t continues;
};

constexpr size_t footprint(size_t size) {
  return sizeof(RecordHeader) + round_up(size, sizeof(RecordHeader));
}

[[noreturn]] void damaged() { throw Failure("its message ring is damaged, perhaps by a stray write"); }

}  // namespace

void RingWriter::copy_in(const void* source, size_t size) {
  const size_t start = position_ % Ring::capacity;
  const size_t first = std::min(size, Ring::capacity - start);
  std::memcpy(ring_.data + start, source, first);
  if (first < size) std::memcpy(ring_.data, static_cast<const std::byte*>(source) + first, size - first);
  position_ += round_up(size, sizeof(RecordHeader));
}

Bytes RingWriter::write(Bytes message) {
  while (!message.empty()) {
    const size_t size = std::min(message.size(), Ring::max_record_bytes);
    const auto fits = [&] { return position_ - known_consumed_ <= Ring::capacity - footprint(size); };
    if (!fits()) known_consumed_ = ring_.consumed.load();
    if (!fits()) break;
    const RecordHeader header{static_cast<uint32_t>(size), size < message.size()};
    std::memcpy(ring_.data + position_ % Ring::capacity, &header, sizeof header);
    position_ += sizeof header;
    copy_in(message.data(), size);
    message = message.subspan(size);
  }
  return message;
}

void RingReader::copy_out(void* target, size_t size) {
  const size_t start = position_ % Ring::capacity;
  const size_t first = std::min(size, Ring::capacity - start);
  std::memcpy(target, ring_.data + start, first);
  if (first < size) std::memcpy(static_cast<std::byte*>(target) + first, ring_.data, size - first);
  position_ += round_up(size, sizeof(RecordHeader));
}

std::optional<Bytes> RingReader::read() {
  if (assembled_ == 0 && buffer_.size() > Ring::capacity) buffer_ = std::vector<std::byte>();
  while (true) {
    if (position_ == known_written_) known_written_ = ring_.written.load(std::memory_order_acquire);
    const uint64_t available = known_written_ - position_;
    if (available == 0) return std::nullopt;
    if (available > Ring::capacity) damaged();

    RecordHeader header{};
    std::memcpy(&header, ring_.data + position_ % Ring::capacity, sizeof header);
    const size_t total = assembled_ + header.size;
    if (header.size == 0 || footprint(header.size) > available || total > limits::ring_message_bytes)
      damaged();
    position_ += sizeof header;
    if (buffer_.size() < total) buffer_.resize(total);
    copy_out(buffer_.data() + assembled_, header.size);
    assembled_ = header.continues != 0 ? total : 0;
    if (assembled_ == 0) return Bytes(buffer_.data(), total);
  }
}

}  // namespace rt::ipc
