#pragma once

#include <rt/table/error.hpp>

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table::internal {

/// One line of a file, or several where a quoted field spans them.
struct Record {
  /// Without quotes or padding. They point into the file's text or into `unescaped`.
  std::vector<std::string_view> fields;
  std::forward_list<std::string> unescaped;
  std::size_t line = 0;

  /// How many fields are not empty.
  std::size_t filled() const;

  /// How many fields there are up to the last that is not empty.
  std::size_t extent() const {
    std::size_t count = fields.size();
    while (count > 0 && fields[count - 1].empty()) --count;
    return count;
  }
};

/// A record has more than `max_columns` fields.
class TooWide : public Error {
 public:
  using Error::Error;
};

/// Splits text into records. A copy carries on from the same place, which is how readers look ahead.
class Scanner {
 public:
  /// `text` must end in a line feed, which spares the inner loops a check for its end.
  Scanner(std::string_view text, char delimiter, std::string_view source);

  /// False at the end of the text. Throws `Error` at a quote that is not closed.
  bool next(Record& record);

  /// Moves past the records that start before `line`.
  void skip_to(std::size_t line);

  /// How much of the text is still to come.
  std::size_t bytes_left() const { return end_ - at_; }

 private:
  std::string_view quoted_field(Record& record);
  bool is_padding(char c) const {
    return static_cast<unsigned char>(c) <= ' ' &&
           (c == ' ' || c == '\0' || (c == '\t' && delimiter_ != '\t'));
  }

  const char* at_;
  const char* end_;
  char delimiter_;
  std::string_view source_;
  std::size_t line_ = 1;
};

}  // namespace rt::table::internal
