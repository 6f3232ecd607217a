#include "column_builder.hpp"

#include <table/cell_text.hpp>
#include <table/numbers.hpp>

#include <cmath>
#include <limits>

namespace rt::table::internal {

ColumnBuilder::ColumnBuilder(const ColumnReading& plan, std::size_t expected_rows, Context& context)
    : context_(context),
      verbatim_(plan.verbatim),
      is_text_(plan.type == ColumnType::text),
      decimal_(plan.decimal),
      collects_words_(is_text_) {
  if (!is_text_) numbers_.reserve(expected_rows);
}

void ColumnBuilder::add(std::string_view cell, std::size_t line) {
  if (!collects_words_) {
    if (add_number(cell)) return;
    collects_words_ = true;
    rows_to_repeat_ = numbers_.size();
    spellings_.codes.reserve(numbers_.capacity());
    spellings_.codes.resize(rows_to_repeat_);
    numbers_ = std::vector<double>();
  }
  spellings_.codes.push_back(code_of(cell, line));
}

void ColumnBuilder::add_again(std::size_t row, std::string_view cell, std::size_t line) {
  if (row < rows_to_repeat_) spellings_.codes[row] = code_of(cell, line);
}

ColumnData ColumnBuilder::finish(std::string name) && {
  if (verbatim_) return verbatim_column(std::move(name), std::move(spellings_));
  if (is_text_) return text_column(std::move(name), std::move(spellings_), context_);
  if (collects_words_) return infer_column(name, std::move(spellings_), decimal_, context_);
  for (const std::string& word : missing_words_) context_.note_missing_word(word);
  return {.name = std::move(name), .decimal = decimal_, .numbers = std::move(numbers_)};
}

bool ColumnBuilder::add_number(std::string_view cell) {
  double value = 0;
  if (cell.empty() || context_.is_declared_missing(cell)) {
    value = std::numeric_limits<double>::quiet_NaN();
  } else if (parse_plain_number(cell, decimal_.value_or('.'), value)) {
    const bool may_be_rounded =
        std::abs(value) > max_exact_integer && cell.find_first_of(".,eEfF") == std::string_view::npos;
    if (may_be_rounded || is_padded_code(cell)) return false;
    has_numbers_ = true;
  } else {
    if (!(has_numbers_ ? is_missing_number(cell) : is_missing_word(cell))) return false;
    if (std::find(missing_words_.begin(), missing_words_.end(), cell) == missing_words_.end()) {
      missing_words_.emplace_back(cell);
    }
    value = std::numeric_limits<double>::quiet_NaN();
  }
  numbers_.push_back(value);
  return true;
}

std::int32_t ColumnBuilder::code_of(std::string_view cell, std::size_t line) {
  if (cell.empty() || context_.is_declared_missing(cell)) return Column::missing_code;
  const std::int32_t code = spellings_.words.add(cell);
  if (spellings_.lines.size() < spellings_.words.size()) spellings_.lines.push_back(line);
  spellings_.lines[code] = std::min(spellings_.lines[code], line);
  return code;
}

}  // namespace rt::table::internal
