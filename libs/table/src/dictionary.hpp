#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table::internal {

/// Numbers distinct texts from 0 and keeps them end to end, which is how a blob stores them.
/// Every cell of a text column passes through here, so it is an open-addressed table with no node to follow.
class Dictionary {
 public:
  /// The code of `text`, which is `size() - 1` if it is new.
  std::int32_t add(std::string_view text) {
    if (2 * size() >= slots_.size()) grow();
    std::int32_t& slot = slot_of(text);
    if (slot == vacant) {
      slot = static_cast<std::int32_t>(size());
      text_ += text;
      offsets_.push_back(text_.size());
    }
    return slot;
  }

  std::size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](std::size_t code) const {
    return {text_.data() + offsets_[code], offsets_[code + 1] - offsets_[code]};
  }
  const std::string& text() const { return text_; }
  const std::vector<std::uint64_t>& offsets() const { return offsets_; }

 private:
  static constexpr std::int32_t vacant = -1;

  /// Most cells are a word or two, for which the standard hash spends longer on the call than on the bytes.
  static std::uint64_t hash(std::string_view text) {
    std::uint64_t state = text.size();
    const auto mix = [&](std::uint64_t word) {
      state = (state ^ word) * 0x9E3779B97F4A7C15;
      state ^= state >> 32;
    };
    const auto load = [&]<class Word>(Word word, std::size_t at) {
      std::memcpy(&word, text.data() + at, sizeof word);
      return std::uint64_t{word};
    };
    if (text.size() >= 8) {
      for (std::size_t at = 0; at + 8 < text.size(); at += 8) mix(load(std::uint64_t{}, at));
      mix(load(std::uint64_t{}, text.size() - 8));
    } else if (text.size() >= 4) {
      mix(load(std::uint32_t{}, 0) << 32 | load(std::uint32_t{}, text.size() - 4));
    } else {
      for (char c : text) mix(static_cast<unsigned char>(c));
    }
    mix(0);
    return state;
  }

  std::int32_t& slot_of(std::string_view text) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash(text) & mask;
    while (slots_[at] != vacant && (*this)[slots_[at]] != text) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(64, 4 * slots_.size()), vacant);
    for (std::size_t code = 0; code < size(); ++code)
      slot_of((*this)[code]) = static_cast<std::int32_t>(code);
  }

  std::vector<std::int32_t> slots_;
  std::string text_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace rt::table::internal
