// The bytes of every built-in model: a header that says what they are, then numbers. Nothing that is read
// is trusted, so a count is never larger than the bytes that are left could hold.
#pragma once

#include <rt/learn/learner.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace rt::learn::learners {

enum class ModelKind : std::uint8_t { trees = 1, neighbours = 2, network = 3 };

class ModelWriter {
 public:
  /// Writes no header, for a part of a model.
  ModelWriter() = default;
  ModelWriter(ModelKind kind, DatasetView data);

  /// Seven bits to a byte, the lowest first.
  void whole(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<std::byte>(value | 0x80));
    bytes_.push_back(static_cast<std::byte>(value));
  }

  /// These throw an `Error` for NaN or infinity, which no reader would accept.
  void real(float value);
  void real(double value);
  /// With their count.
  void reals(std::span<const float> values);

  void append(const ModelWriter& part);
  std::vector<std::byte> finish() && { return std::move(bytes_); }

 private:
  std::vector<std::byte> bytes_;
};

/// Every method throws an `Error` at damage.
class ModelReader {
 public:
  /// Checks the header, and that the model is for data of this shape.
  ModelReader(ModelKind kind, const PredictRequest& request);

  static void require(bool sound) {
    if (!sound) refuse();
  }

  /// A whole number under `bound`.
  std::uint32_t below(std::uint64_t bound) {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 32);
      const auto byte = static_cast<std::uint64_t>(rest_.front());
      rest_ = rest_.subspan(1);
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    require(value < bound && value <= UINT32_MAX);
    return static_cast<std::uint32_t>(value);
  }

  /// The number of some items that follow, each of at least a byte.
  std::uint32_t count() { return below(rest_.size()); }

  /// A finite float or double.
  template <class Real>
  Real real() {
    Real value = 0;
    require(rest_.size() >= sizeof value);
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_ = rest_.subspan(sizeof value);
    require(__builtin_isfinite(value));
    return value;
  }

  std::vector<float> reals();
  void expect_end() const { require(rest_.empty()); }

 private:
  [[noreturn]] static void refuse();

  std::span<const std::byte> rest_;
};

}  // namespace rt::learn::learners
