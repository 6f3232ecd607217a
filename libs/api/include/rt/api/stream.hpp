/// The two ends of a value's trip between processes.
#pragma once

#include <rt/abi.h>

#include <cstring>
#include <exception>
#include <rt/api/errors.hpp>
#include <type_traits>

namespace rt {

/// How a `T` is written and read. Specialise it for a type that rt cannot take apart:
///
///     static void write(rt::Writer& out, const T& value);
///     static T read(rt::Reader& in);
///
/// `write` may run twice for one value, and must write the same both times.
template <class T>
struct Codec;

class Writer {
 public:
  explicit Writer(rt_sink& sink) : sink_(sink) {}

  template <class T>
  void write(const T& value) {
    Codec<T>::write(*this, value);
  }

  void write_bytes(const void* data, size_t size) {
    constexpr size_t large_bytes = 16 << 20;
    if (size > 0 && sink_.size + size <= sink_.capacity) {
      size < large_bytes ? void(std::memcpy(sink_.data + sink_.size, data, size))
                         : rt_copy_large(sink_.data + sink_.size, data, size);
    }
    sink_.size += size;
  }

  /// Pads to a multiple of `alignment`, a power of two up to 16.
  void align(size_t alignment) {
    static constexpr char zeros[16]{};
    write_bytes(zeros, -sink_.size & (alignment - 1));
  }

  rt_sink& sink() { return sink_; }

 private:
  rt_sink& sink_;
};

class Reader {
 public:
  explicit Reader(rt_bytes bytes) : data_(static_cast<const char*>(bytes.data)), size_(bytes.size) {}

  template <class T>
  T read() {
    return Codec<T>::read(*this);
  }

  void read_bytes(void* target, size_t size) {
    if (size > 0) std::memcpy(target, borrow(size, 1), size);
  }

  /// Skips `count` items of `item_size` bytes, and returns where they lie.
  const void* borrow(size_t count, size_t item_size) {
    if (count > (size_ - position_) / item_size) {
      throw TypeMismatch(
          "a value is shorter than its type needs: a Codec reads more than it writes, or the value "
          "comes from a job with another definition of the type");
    }
    const char* start = data_ + position_;
    position_ += count * item_size;
    return start;
  }

  void align(size_t alignment) { borrow(-position_ & (alignment - 1), 1); }

 private:
  const char* data_;
  size_t size_;
  size_t position_ = 0;
};

namespace detail {

/// Calls `send(rt_source)` with a source that runs `write(Writer&)`, and throws what either of them fails
/// with.
template <class Write, class Send>
void send_encoded(const Write& write, const Send& send) {
  struct Attempt {
    const Write& write;
    std::exception_ptr thrown;
  } attempt{write, nullptr};
  const auto run = [](void* context, rt_sink* sink) -> rt_status {
    auto& self = *static_cast<Attempt*>(context);
    try {
      Writer out(*sink);
      self.write(out);
      return RT_OK;
    } catch (...) {
      self.thrown = std::current_exception();
      return RT_INVALID_ARGUMENT;
    }
  };
  const rt_status status = send(rt_source{run, &attempt});
  if (attempt.thrown) std::rethrow_exception(attempt.thrown);
  check(status);
}

}  // namespace detail
}  // namespace rt
