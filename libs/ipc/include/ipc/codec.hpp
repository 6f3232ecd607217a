/// Turns the structs of messages.hpp into bytes and back.
///
/// Both ends of a ring come from one build, so a message needs no version: it is its tag, then its fields in
/// order. A struct lists them in `fields()`. Decoding checks every length, and its views point into the
/// input.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/bytes.hpp"
#include "base/failure.hpp"

namespace rt::ipc {

template <class T>
concept HasFields = requires(T value) { value.fields(); };

/// Values are read in place, so bytes keep the alignment that any value may need.
template <class T>
inline constexpr size_t run_alignment = std::is_same_v<T, std::byte> ? 16 : alignof(T);

/// Appends messages to a buffer that it keeps between uses.
class Encoder {
 public:
  /// The result is valid until the next call.
  template <class Message>
  Bytes add(const Message& message) {
    const size_t start = size_ = round_up(size_, 16);
    put(Message::tag);
    if constexpr (HasFields<Message>) put(message);
    return {buffer_.data() + start, size_ - start};
  }

  /// As `add`, for anything that has no tag. `Decoder::read_value` is its reverse.
  template <class T>
  Bytes add_value(const T& value) {
    const size_t start = size_ = round_up(size_, 16);
    put(value);
    return {buffer_.data() + start, size_ - start};
  }

  Bytes bytes() const { return {buffer_.data(), size_}; }

  void clear() {
    size_ = 0;
    if (buffer_.size() > retained_bytes) buffer_ = std::vector<std::byte>();
  }

 private:
  static constexpr size_t retained_bytes = 4 << 20;

  void copy(const void* source, size_t size) {
    if (size_ + size > buffer_.size()) [[unlikely]] {
      buffer_.resize(std::max(size_ + size, 2 * buffer_.size()));
    }
    std::memcpy(buffer_.data() + size_, source, size);
    size_ += size;
  }

  template <class T>
  void put(const T& value) {
    if constexpr (HasFields<T>) {
      std::apply([this](const auto&... field) { (this->put(field), ...); }, const_cast<T&>(value).fields());
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      copy(&value, sizeof value);
    }
  }
  template <class T>
  void put(std::span<const T> run) {
    put(static_cast<uint32_t>(run.size()));
    if (run.empty()) return;
    size_ = round_up(size_, run_alignment<T>);
    copy(run.data(), run.size_bytes());
  }
  void put(std::string_view text) { put(std::span<const char>(text)); }
  void put(const std::string& text) { put(std::string_view(text)); }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(static_cast<uint32_t>(items.size()));
    for (const T& item : items) put(item);
  }
  template <class... Choices>
  void put(const std::variant<Choices...>& value) {
    put(static_cast<uint8_t>(value.index()));
    std::visit([this](const auto& choice) { this->put(choice); }, value);
  }

  std::vector<std::byte> buffer_;
  size_t size_ = 0;
};

/// Reads one message, which must be aligned to 16. Throws a Failure if it is malformed.
class Decoder {
 public:
  explicit Decoder(Bytes message) : message_(message) {}

  template <class Tag>
  Tag tag() {
    Tag value{};
    get(value);
    return value;
  }

  /// Reads what follows the tag.
  template <class Message>
  void read_into(Message& message) {
    if constexpr (HasFields<Message>) get(message);
    if (position_ != message_.size()) malformed();
  }
  template <class Message>
  Message read() {
    Message message;
    read_into(message);
    return message;
  }

  template <class T>
  T read_value() {
    T value{};
    get(value);
    if (position_ != message_.size()) malformed();
    return value;
  }

  [[noreturn]] static void malformed() { throw Failure("it sent a malformed message"); }

 private:
  const std::byte* take(size_t size) {
    if (position_ + size > message_.size()) malformed();
    position_ += size;
    return message_.data() + position_ - size;
  }

  template <class T>
  void get(T& value) {
    if constexpr (HasFields<T>) {
      std::apply([this](auto&... field) { (this->get(field), ...); }, value.fields());
    } else {
      std::memcpy(&value, take(sizeof value), sizeof value);
    }
  }
  void get(bool& flag) { flag = *take(1) != std::byte{0}; }
  template <class T>
  void get(std::span<const T>& run) {
    const size_t count = tag<uint32_t>();
    if (count > 0) position_ = round_up(position_, run_alignment<T>);
    run = count == 0 ? std::span<const T>()
                     : std::span(reinterpret_cast<const T*>(take(count * sizeof(T))), count);
  }
  void get(std::string_view& text) {
    std::span<const char> run;
    get(run);
    text = {run.data(), run.size()};
  }
  void get(std::string& text) { text = tag<std::string_view>(); }
  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (tag<bool>()) get(value.emplace());
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.clear();
    // Growing item by item means that a false count runs out of input before it takes much memory.
    for (auto left = tag<uint32_t>(); left > 0; --left) get(items.emplace_back());
  }
  template <class... Choices>
  void get(std::variant<Choices...>& value) {
    const size_t index = tag<uint8_t>();
    if (index >= sizeof...(Choices)) malformed();
    size_t at = 0;
    ((at++ == index ? get(value.template emplace<Choices>()) : void()), ...);
  }

  Bytes message_;
  size_t position_ = 0;
};

/// For a value that owns all that it holds, where speed does not matter.
template <class T>
std::string to_bytes(const T& value) {
  Encoder encoder;
  return std::string(as_text(encoder.add_value(value)));
}

/// `bytes` may have any alignment. Throws a Failure if they are malformed.
template <class T>
T from_bytes(std::string_view bytes) {
  const std::vector<std::byte> aligned(as_bytes(bytes).begin(), as_bytes(bytes).end());
  return Decoder(aligned).read_value<T>();
}

}  // namespace rt::ipc
