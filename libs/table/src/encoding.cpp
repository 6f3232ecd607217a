#include "encoding.hpp"

#include "gzip.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace rt::table::internal {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t probe_bytes = 4096;

struct Signature {
  std::string_view start;
  std::string_view advice;
};

constexpr std::array<Signature, 9> other_formats{{
    {"\x1F\x8B", "is compressed twice; unpack it first"},
    {"\xFD"
     "7zXZ",
     "is compressed with xz; unpack it first"},
    {"BZh91AY", "is compressed with bzip2; unpack it first"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd; unpack it first"},
    {"PK\x03\x04", "is a zip archive or an Excel workbook; unpack it or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "is an Excel workbook; save it as CSV"},
    {"PAR1\x15", "is a Parquet file; export it as CSV"},
    {"\xFF\xFE\0\0"sv, "is in UTF-32; save it as UTF-8"},
    {"\0\0\xFE\xFF"sv, "is in UTF-32; save it as UTF-8"},
}};

/// The bytes 0x80 to 0x9F, where Windows-1252 departs from Latin-1.
constexpr std::u16string_view windows_1252 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
static_assert(windows_1252.size() == 32);

void append_utf8(std::string& out, char32_t code) {
  constexpr std::array<unsigned, 4> leads{0x00, 0xC0, 0xE0, 0xF0};
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(leads[more] | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

/// The length of the UTF-8 character that starts `text`, or 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  char32_t code = lead & 0x7F >> length;
  for (std::size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

/// Whether so many words of eight bytes start at `at`, and are all ASCII.
template <std::size_t Words>
bool is_ascii(std::string_view text, std::size_t at) {
  std::array<std::uint64_t, Words> words{};
  if (at + sizeof words > text.size()) return false;
  std::memcpy(words.data(), &text[at], sizeof words);
  std::uint64_t all = 0;
  for (const std::uint64_t word : words) all |= word;
  return (all & 0x8080808080808080) == 0;
}

std::size_t valid_utf8_bytes(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    while (is_ascii<4>(text, at)) at += 32;
    if (at == text.size()) break;
    const std::size_t step = is_ascii<1>(text, at) ? 8 : character_length(text.substr(at));
    if (step == 0) break;
    at += step;
  }
  return at;
}

/// Keeps what is valid UTF-8, since a file that was edited on two systems has both.
std::string from_windows_1252(std::string_view text) {
  std::string out;
  out.reserve(text.size() + text.size() / 8);
  for (;;) {
    const std::size_t valid = valid_utf8_bytes(text);
    out += text.substr(0, valid);
    if (valid == text.size()) return out;
    const auto byte = static_cast<unsigned char>(text[valid]);
    append_utf8(out, byte < 0xA0 ? windows_1252[byte - 0x80] : byte);
    text.remove_prefix(valid + 1);
  }
}

enum class ByteOrder { none, little, big };

/// Without a byte-order mark, UTF-16 shows by the zero byte beside each digit and delimiter.
ByteOrder utf16_order(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return ByteOrder::little;
  if (bytes.starts_with("\xFE\xFF")) return ByteOrder::big;
  const std::string_view probe = bytes.substr(0, probe_bytes);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < probe.size(); ++i) zeros[i % 2] += probe[i] == '\0' ? 1 : 0;
  if (zeros[1] > probe.size() / 4 && zeros[0] <= zeros[1] / 16) return ByteOrder::little;
  if (zeros[0] > probe.size() / 4 && zeros[1] <= zeros[0] / 16) return ByteOrder::big;
  return ByteOrder::none;
}

std::string from_utf16(std::string_view bytes, ByteOrder order, std::string_view source) {
  const auto broken = [&](std::size_t at) {
    return Error(cat({source, " has broken UTF-16 at byte ", std::to_string(at), "; export it again"}));
  };
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) throw broken(at);
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return order == ByteOrder::little ? second << 8 | first : first << 8 | second;
  };
  std::string out;
  out.reserve(bytes.size() / 2 + 1);
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >= 0xD800 && code < 0xE000) {
      const char32_t low = unit(at + 2);
      if (code >= 0xDC00 || low < 0xDC00 || low >= 0xE000) throw broken(at);
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
      at += 2;
    }
    append_utf8(out, code);
  }
  return out;
}

/// Text has a stray control character at most, or NULs as padding.
bool looks_binary(std::string_view text) {
  const std::string_view probe = text.substr(0, probe_bytes);
  const auto is_control = [](char c) { return (c >= 1 && c <= 8) || (c >= 14 && c <= 25); };
  const std::size_t controls = std::count_if(probe.begin(), probe.end(), is_control);
  return probe.starts_with('\0') || controls > 2 + probe.size() / 50;
}

}  // namespace

std::string to_utf8(std::string bytes, Context& context) {
  if (is_gzip(bytes)) bytes = gunzip(bytes, context.source);
  constexpr std::size_t tar_mark_at = 257;
  if (bytes.size() > tar_mark_at && bytes[tar_mark_at - 1] == '\0' &&
      bytes.compare(tar_mark_at, 5, "ustar") == 0)
    throw Error(cat({context.source, " is a tar archive; unpack it first"}));
  for (const Signature& format : other_formats) {
    if (bytes.starts_with(format.start)) throw Error(cat({context.source, " ", format.advice}));
  }
  if (const ByteOrder order = utf16_order(bytes); order != ByteOrder::none) {
    bytes = from_utf16(bytes, order, context.source);
  }
  if (!context.options.delimiter && looks_binary(bytes)) {
    throw Error(cat({context.source, " is not a text file; export the table as CSV"}));
  }
  if (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS marked the end of a file so.
  if (valid_utf8_bytes(bytes) == bytes.size()) return bytes;
  context.notify("not UTF-8, so it is read as Windows-1252 (Latin-1); save it as UTF-8 if text looks wrong");
  return from_windows_1252(bytes);
}

}  // namespace rt::table::internal
