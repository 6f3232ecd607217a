// Reads images and labels in the IDX format of MNIST and its kin, compressed with gzip or not.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Images {
  static constexpr int side = 28;
  std::vector<uint8_t> pixels;
  std::vector<uint8_t> labels;
};

// A file has a word that says "bytes, in so many dimensions", a word for each dimension's size, and the data.
inline std::vector<uint8_t> read_idx(const std::string& path, uint32_t dimensions) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot open " + path + ": on Debian, install dataset-fashion-mnist");
  const auto read = [&](void* target, size_t size) {
    if (gzfread(target, 1, size, file.get()) != size)
      throw std::runtime_error(path + " is cut short or damaged");
  };
  const auto read_word = [&] {
    uint8_t bytes[4];
    read(bytes, sizeof bytes);
    return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
  };
  constexpr size_t most_items = 1'000'000;
  bool fits = read_word() == 0x800 + dimensions;
  size_t size = read_word();
  fits = fits && size > 0 && size <= most_items;
  for (uint32_t i = 1; i < dimensions; ++i, size *= Images::side) fits = fits && read_word() == Images::side;
  if (!fits)
    throw std::runtime_error(path + " is not an IDX file of up to a million labels or 28 x 28 images");
  std::vector<uint8_t> data(size);
  read(data.data(), size);
  return data;
}

// `stem` is a path that ends in "train" or "t10k".
inline Images read_images(const std::string& stem) {
  Images images{read_idx(stem + "-images-idx3-ubyte.gz", 3), read_idx(stem + "-labels-idx1-ubyte.gz", 1)};
  if (images.pixels.size() != images.labels.size() * Images::side * Images::side)
    throw std::runtime_error(stem + "-*: the numbers of images and of labels differ");
  return images;
}
