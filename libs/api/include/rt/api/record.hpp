/// What runs and metrics send to the job's home node. Built jobs carry this encoding, so it is only added to.
#pragma once

#include <cstdint>
#include <rt/api/errors.hpp>
#include <string>
#include <string_view>

namespace rt::detail {

/// A kind, then its fields. Counts are 32 bits, numbers are doubles, and a text is a count and its bytes.
class Record {
 public:
  enum Kind : uint32_t {
    /// The run's name.
    run = 1,
    /// Run, metric, series, step, value.
    point = 2,
    /// Run, name, the counted columns, the counted rows. A cell is a count of 0 and a number, or 1 and a
    /// text.
    table = 3,
    /// These start with name, help and the counted labels. Then comes what was added.
    counter = 4,
    /// Then the value.
    gauge = 5,
    /// Then the counted bounds, what each bucket and the one above them gained, and what the sum gained.
    histogram = 6,
  };
  static constexpr size_t max_bytes = 256 * 1024;
  static constexpr size_t max_name_bytes = 256;

  explicit Record(Kind kind) { count(kind); }

  Record& count(size_t value) { return add(static_cast<uint32_t>(value)); }
  Record& number(double value) { return add(value); }
  Record& text(std::string_view value) {
    count(value.size()).bytes_ += value;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }
  rt_status publish() const { return rt_publish(bytes_.data(), bytes_.size()); }

 private:
  template <class T>
  Record& add(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  std::string bytes_;
};

inline std::string_view checked_name(std::string_view name, const char* what, size_t least_bytes = 1) {
  if (name.size() >= least_bytes && name.size() <= Record::max_name_bytes) return name;
  throw InvalidArgument(std::string(what) + (name.empty() ? " is empty" : " is longer than 256 bytes"));
}

}  // namespace rt::detail
