/// The interface of librt_hdf5.so. Built jobs rely on it, so it never changes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace rt::federated {

/// A dataset: its numbers, or its texts.
struct Array {
  std::vector<int64_t> shape;
  std::vector<float> numbers;
  std::vector<std::string> texts;
};

/// Takes a user's name, samples and labels. The last have no shape if there are none.
using VisitUser = std::function<void(const std::string&, const Array&, const Array&)>;

}  // namespace rt::federated

/// Throws a `std::runtime_error` that does not name the file.
extern "C" [[gnu::visibility("default")]] void rt_read_hdf5_1(const char* path,
                                                              const rt::federated::VisitUser& visit);
