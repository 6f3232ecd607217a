// A table may come in several files. Each has its own encoding, delimiter and heading.
#pragma once

#include "row_reader.hpp"

namespace rt::table::internal {

/// One file, up to its first row. Its records point into its text, so it stays where it was made.
class Part {
 public:
  /// `first` is the part that names the columns, unless this is that one. Throws `Error` if they differ.
  Part(std::string bytes, const Part* first, Context& context);
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

  /// Whether it has neither a header nor a row.
  bool is_empty() const { return sample_.empty(); }
  std::string_view name() const { return name_; }
  std::size_t bytes() const { return text_.size(); }
  /// It has no more rows than this.
  std::size_t lines() const { return lines_; }
  char delimiter() const { return delimiter_; }
  const Heading& heading() const { return heading_; }
  std::span<const Record> first_rows() const { return std::span(sample_).subspan(heading_.first_row); }

  /// For each column of the table, the field of this part's rows that holds it.
  std::span<const std::size_t> fields() const { return fields_; }

  RowReader rows(const Context& context) const;

  /// As much of the text as its heading was judged by.
  std::string_view opening() const;

 private:
  void follow(const Part& first, Context& context);

  std::string_view name_;
  std::string text_;
  std::size_t lines_ = 0;
  char delimiter_ = ',';
  std::vector<Record> sample_;
  Heading heading_;
  std::vector<std::size_t> fields_;
};

}  // namespace rt::table::internal
