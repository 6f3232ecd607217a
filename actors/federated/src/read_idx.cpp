// The IDX format of MNIST and its kin: 0, 0, a type, the number of dimensions, each one's size, and then the
// data.
#include <filesystem>

#include "base/failure.hpp"
#include "plugins.hpp"
#include "reading.hpp"

namespace rt::federated {
namespace {

constexpr size_t max_dimensions = 4;
constexpr size_t max_bytes = size_t{64} << 30;

/// The first size is the number of items.
std::vector<uint8_t> read_array(const std::string& path, std::vector<int64_t>& sizes) {
  const std::vector<uint8_t> head = read_gzip(path, 4 + 4 * max_dimensions);
  const size_t start = head.size() < 4 ? 0 : 4 + 4 * size_t{head[3]};
  if (start <= 4 || start > head.size() || head[0] != 0 || head[1] != 0 || head[2] != 8)
    throw Failure("it is not an IDX file of bytes");
  size_t bytes = 1;
  for (size_t at = 4; at < start; at += 4) {
    const int64_t size =
        sizes.emplace_back(int64_t{head[at]} << 24 | head[at + 1] << 16 | head[at + 2] << 8 | head[at + 3]);
    if (size == 0 || static_cast<size_t>(size) > max_bytes / bytes)
      throw Failure("it is empty, or has over 64 GiB");
    bytes *= size;
  }
  // Asking for a byte more makes zlib check the sum at the end.
  std::vector<uint8_t> content = read_gzip(path, start + bytes + 1);
  if (content.size() != start + bytes) throw Failure("it is cut short, or is longer than it says");
  content.erase(content.begin(), content.begin() + static_cast<ptrdiff_t>(start));
  return content;
}

std::string labels_path(const std::filesystem::path& images) {
  std::string name = images.filename();
  for (const auto& [from, to] : {std::pair<std::string, std::string>("images", "labels"), {"idx3", "idx1"}}) {
    if (const size_t at = name.rfind(from); at != std::string::npos) name.replace(at, from.size(), to);
  }
  return images.parent_path() / name;
}

}  // namespace

Rows read_idx(const std::string& path, Reading& reading) {
  Rows rows;
  rows.bytes = read_array(path, rows.shape);
  if (rows.shape.size() < 2) throw Failure("it has labels; name the file of the images");
  rows.shape.erase(rows.shape.begin());
  std::vector<int64_t> sizes;
  try {
    for (const uint8_t label : read_array(labels_path(path), sizes))
      rows.labels.push_back(reading.labels.of(label));
    if (rows.labels.size() != rows.size())
      throw Failure("they are " + std::to_string(rows.labels.size()) + ", for " +
                    std::to_string(rows.size()) + " images");
  } catch (const Failure& failure) {
    throw Failure("its labels, in " + labels_path(path) + ": " + failure.what());
  }
  return rows;
}

}  // namespace rt::federated
