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
    const std::uint32_t key = hash(text);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    for (; slots_[at].code != vacant; at = (at + 1) & mask) {
      if (slots_[at].key == key && (*this)[slots_[at].code] == text) return slots_[at].code;
    }
    slots_[at] = {key, static_cast<std::int32_t>(size())};
    text_ += text;
    offsets_.push_back(text_.size());
    return slots_[at].code;
  }

  /// With many texts, `add` waits for memory unless it was told of its text a little earlier.
  bool outgrows_cache() const { return slots_.size() > 32'768; }
  void prefetch(std::string_view text) const {
    __builtin_prefetch(&slots_[hash(text) & (slots_.size() - 1)]);
  }

  std::size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](std::size_t code) const {
    return {text_.data() + offsets_[code], offsets_[code + 1] - offsets_[code]};
  }
  const std::string& text() const { return text_; }
  const std::vector<std::uint64_t>& offsets() const { return offsets_; }

 private:
  static constexpr std::int32_t vacant = -1;

  /// The hash spares a look at most other texts, and at all of them when the table grows.
  struct Slot {
    std::uint32_t key = 0;
    std::int32_t code = vacant;
  };

  /// Most cells are a word or two, for which the standard hash spends longer on the call than on the bytes.
  static std::uint32_t hash(std::string_view text) {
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
    return static_cast<std::uint32_t>(state);
  }

  void grow() {
    const std::size_t count = std::max<std::size_t>(64, 2 * slots_.size());
    std::vector<Slot> larger(count);
    for (const Slot& slot : slots_) {
      if (slot.code == vacant) continue;
      std::size_t at = slot.key & (count - 1);
      while (larger[at].code != vacant) at = (at + 1) & (count - 1);
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  std::vector<Slot> slots_;
  std::string text_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace rt::table::internal
