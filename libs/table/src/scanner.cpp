#include "scanner.hpp"

#include <rt/table/csv.hpp>
#include <table/cell_text.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace rt::table::internal {
namespace {

std::string unescape(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) result += text[i];
  return result;
}

/// Finds where fields end, 64 bytes at a time. A loop over bytes would end on a branch that is guessed wrong
/// whenever a field's length changes.
class FieldEnds {
 public:
  FieldEnds(const char* start, const char* end, char delimiter) : end_(end), delimiter_(delimiter) {
    load(start);
  }

  /// The first delimiter or line end at or after `from`, which never goes back.
  const char* find(const char* from) {
    for (;; load(from = std::max(from, block_ + block_bytes))) {
      const std::size_t offset = from - block_;
      if (offset < block_bytes && bits_ >> offset != 0) return from + std::countr_zero(bits_ >> offset);
    }
  }

 private:
  static constexpr std::size_t block_bytes = 64;

  void load(const char* block) {
    const std::size_t size = std::min<std::size_t>(block_bytes, end_ - block);
    std::size_t at = 0;
    block_ = block;
    bits_ = 0;
#ifdef __SSE2__
    for (; at + 16 <= size; at += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
      const auto equal = [&](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
      const __m128i ends = _mm_or_si128(equal(delimiter_), _mm_or_si128(equal('\n'), equal('\r')));
      bits_ |= static_cast<std::uint64_t>(_mm_movemask_epi8(ends)) << at;
    }
#endif
    for (; at < size; ++at)
      bits_ |= std::uint64_t{block[at] == delimiter_ || block[at] == '\n' || block[at] == '\r'} << at;
  }

  const char* end_;
  char delimiter_;
  const char* block_ = nullptr;
  std::uint64_t bits_ = 0;
};

}  // namespace

std::size_t Record::filled() const {
  return std::count_if(fields.begin(), fields.end(), [](std::string_view field) { return !field.empty(); });
}

Scanner::Scanner(std::string_view text, char delimiter, std::string_view source)
    : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter), source_(source) {}

bool Scanner::next(Record& record) {
  if (at_ == end_) return false;
  record.fields.clear();
  record.unescaped.clear();
  record.line = line_;
  const char* at = at_;
  FieldEnds ends(at, end_, delimiter_);
  do {
    if (record.fields.size() == max_columns) {
      throw TooWide(cat({place(source_, line_), ": more than the limit of ", counted(max_columns, "column"),
                         "; keep fewer, or check the file's line ends"}));
    }
    const char* start = at;
    while (is_padding(*start)) ++start;
    if (*start == '"') {
      at_ = start;
      record.fields.push_back(quoted_field(record));
      at = at_;
      continue;
    }
    const char* stop = at = ends.find(start);
    while (stop != start && is_padding(stop[-1])) --stop;
    record.fields.emplace_back(start, stop - start);
  } while (*at++ == delimiter_);
  at_ = at[-1] == '\r' && *at == '\n' ? at + 1 : at;
  ++line_;
  return true;
}

void Scanner::skip_to(std::size_t line) {
  Record record;
  while (line_ < line && at_ != end_) next(record);
}

std::string_view Scanner::quoted_field(Record& record) {
  const std::size_t first_line = line_;
  const auto unclosed = [&] {
    return Error(cat({place(source_, first_line), ", column ", std::to_string(record.fields.size() + 1),
                      ": a quote opens here and is not closed at the end of a field; close it, and write a "
                      "quote inside a field as \"\""}));
  };
  const char* const open = at_;
  const char* close = open + 1;
  bool has_escapes = false;
  for (;; ++close) {
    if (close == end_) throw unclosed();
    if (*close == '"') {
      if (close[1] != '"') break;
      has_escapes = true;
      ++close;
    } else if (*close == '\n' || (*close == '\r' && close[1] != '\n')) {
      ++line_;
    }
  }
  at_ = std::find_if(close + 1, end_, [&](char c) { return c == delimiter_ || c == '\n' || c == '\r'; });
  if (!trim({close + 1, at_}).empty()) {
    // On one line this is text that happens to start with a quotation. Across lines it would swallow rows.
    if (line_ != first_line) throw unclosed();
    return trim({open, at_});
  }
  const std::string_view content = trim({open + 1, close});
  return has_escapes ? record.unescaped.emplace_front(unescape(content)) : content;
}

}  // namespace rt::table::internal
