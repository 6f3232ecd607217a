#pragma once

#include <cstring>
#include <rt/api/record.hpp>

#include "base/failure.hpp"

namespace rt::raylet {

using detail::Record;

/// Reads what a job has published. A job can send any bytes, so each call throws a Failure if they run out.
class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  uint32_t count(size_t most = UINT32_MAX) {
    const auto value = read<uint32_t>();
    if (value > most) refuse();
    return value;
  }
  double number() { return read<double>(); }
  std::string_view text(size_t most_bytes = Record::max_bytes) { return take(count(most_bytes)); }
  std::string_view name() { return text(Record::max_name_bytes); }
  std::string_view rest() const { return rest_; }

  [[noreturn]] static void refuse() { throw Failure("it is malformed, or comes from a newer rt"); }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) refuse();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class T>
  T read() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view rest_;
};

}  // namespace rt::raylet
