/// A one-way queue of messages between two processes, either of which may die at any instruction.
///
/// The writer publishes whole records with one store. The reader copies a record before it looks at it and
/// trusts nothing in shared memory. A long message is cut into records and put together again.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/bytes.hpp"
#include "base/limits.hpp"

namespace rt::ipc {

/// Lives in shared memory, where all zeros is an empty ring.
struct Ring {
  static constexpr size_t capacity = 256 * limits::kib;
  static constexpr size_t max_record_bytes = capacity / 4;

  alignas(64) std::atomic<uint64_t> written;
  alignas(64) std::atomic<uint64_t> consumed;
  alignas(64) std::byte data[capacity];
};

class RingWriter {
 public:
  explicit RingWriter(Ring& ring) : ring_(ring) {}

  /// Writes as much of a message as fits and returns the rest, which must be the next thing written.
  [[nodiscard]] Bytes write(Bytes message);

  /// Shows the reader all that was written. It is sequentially consistent, so that a later check of whether
  /// the reader sleeps cannot come before it.
  void publish() { ring_.written.store(position_); }

 private:
  void copy_in(const void* source, size_t size);

  Ring& ring_;
  uint64_t position_ = 0;
  uint64_t known_consumed_ = 0;
};

class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  /// The next whole message, aligned to 16 and valid until the next call. Throws a Failure on a damaged ring.
  std::optional<Bytes> read();

  bool has_more() const { return ring_.written.load() != position_; }

  /// Gives the writer back the room of all that was read.
  void release() { ring_.consumed.store(position_); }

 private:
  void copy_out(void* target, size_t size);

  Ring& ring_;
  uint64_t position_ = 0;
  uint64_t known_written_ = 0;
  std::vector<std::byte> buffer_;
  size_t assembled_ = 0;
};

}  // namespace rt::ipc
