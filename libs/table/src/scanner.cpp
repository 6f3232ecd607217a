#include "scanner.hpp"

#include <rt/table/csv.hpp>
#include <table/cell_text.hpp>
#include <table/words.hpp>

#include <algorithm>

namespace rt::table::internal {
namespace {

std::string unescape(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) result += text[i];
  return result;
}

}  // namespace

std::size_t Record::filled() const {
  return std::count_if(fields.begin(), fields.end(), [](std::string_view field) { return !field.empty(); });
}

Scanner::Scanner(std::string_view text, char delimiter, std::string_view source)
    : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter), source_(source) {
  for (char c : {delimiter, '\n', '\r'}) ends_field_[static_cast<unsigned char>(c)] = true;
}

bool Scanner::next(Record& record) {
  if (at_ == end_) return false;
  record.fields.clear();
  record.unescaped.clear();
  record.line = line_;
  const char* at = at_;
  do {
    if (record.fields.size() == max_columns) {
      throw TooWide(cat({place(source_, line_), ": more than the limit of ", counted(max_columns, "column"),
                         "; keep fewer, or check the file's line ends"}));
    }
    while (is_padding(*at)) ++at;
    if (*at == '"') {
      at_ = at;
      record.fields.push_back(quoted_field(record));
      at = at_;
      continue;
    }
    const char* const start = at;
    const char* stop = at = field_end(at);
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

const char* Scanner::field_end(const char* from) const {
  while (!ends_field_[static_cast<unsigned char>(*from)]) ++from;
  return from;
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
  at_ = field_end(close + 1);
  if (!trim({close + 1, at_}).empty()) {
    // On one line this is text that happens to start with a quotation. Across lines it would swallow rows.
    if (line_ != first_line) throw unclosed();
    return trim({open, at_});
  }
  const std::string_view content = trim({open + 1, close});
  return has_escapes ? record.unescaped.emplace_front(unescape(content)) : content;
}

}  // namespace rt::table::internal
