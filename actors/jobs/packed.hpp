/// A plain struct as one argument, from the `rt` command to a built-in job of the same build.
#pragma once

#include <charconv>
#include <rt/api/codec.hpp>
#include <string>
#include <vector>

namespace rt::jobs {

/// It holds no ref.
template <class T>
std::string pack(const T& value) {
  rt_sink counter{};
  Writer(counter).write(value);
  std::vector<unsigned char> bytes(counter.size);
  rt_sink sink{bytes.data(), bytes.size(), 0};
  Writer(sink).write(value);
  std::string digits;
  for (const unsigned char byte : bytes)
    digits.append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
  return digits;
}

template <class T>
T unpack(std::string_view digits) {
  std::vector<unsigned char> bytes(digits.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) std::from_chars(&digits[2 * i], &digits[2 * i] + 2, bytes[i], 16);
  return Reader({bytes.data(), bytes.size()}).read<T>();
}

}  // namespace rt::jobs
