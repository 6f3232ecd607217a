#include "learners/common/model_bytes.hpp"

#include "messages.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rt::learn::learners {
namespace {

static_assert(std::endian::native == std::endian::little, "floats are stored as they lie in memory");

constexpr std::string_view magic = "rtm";
constexpr std::uint32_t format = 1;

template <class Real>
void append_real(std::vector<std::byte>& bytes, Real value) {
  if (!std::isfinite(value)) {
    throw Error("training ended in NaN or infinity; lower the learning rate, or rescale a huge label");
  }
  for (std::byte byte : std::as_bytes(std::span(&value, 1))) bytes.push_back(byte);
}

}  // namespace

ModelWriter::ModelWriter(ModelKind kind, DatasetView data) {
  for (char letter : magic) whole(letter);
  whole(format);
  whole(static_cast<std::uint64_t>(kind));
  whole(data.features());
  whole(data.outputs());
}

void ModelWriter::real(float value) { append_real(bytes_, value); }
void ModelWriter::real(double value) { append_real(bytes_, value); }

void ModelWriter::reals(std::span<const float> values) {
  whole(values.size());
  for (float value : values) real(value);
}

void ModelWriter::append(const ModelWriter& part) {
  bytes_.insert(bytes_.end(), part.bytes_.begin(), part.bytes_.end());
}

ModelReader::ModelReader(ModelKind kind, const PredictRequest& request) : rest_(request.model) {
  const auto next = [this] { return below(UINT32_MAX); };
  for (char letter : magic) require(next() == static_cast<std::uint32_t>(letter));
  const std::uint32_t written_in = next();
  if (written_in > format) {
    throw Error(cat({"the model is in format ", std::to_string(written_in), ", and this rt reads up to ",
                     std::to_string(format), "; use a newer rt"}));
  }
  require(written_in == format && next() == static_cast<std::uint32_t>(kind));
  if (next() != request.data.features() || next() != request.data.outputs()) {
    throw Error(
        "the model is for other features or classes than the data has; make the data with apply_schema");
  }
  if (std::ranges::any_of(request.rows, [&](std::uint32_t row) { return row >= request.data.rows(); })) {
    throw Error("a row to predict lies outside the dataset");
  }
}

std::vector<float> ModelReader::reals() {
  std::vector<float> values(below(rest_.size() / sizeof(float) + 1));
  for (float& value : values) value = real<float>();
  return values;
}

void ModelReader::refuse() {
  throw Error("the model's bytes are damaged, or another learner wrote them; restore it, or train it again");
}

}  // namespace rt::learn::learners
