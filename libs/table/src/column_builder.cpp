#include "column_builder.hpp"

#include "prefault.hpp"

#include <table/cell_text.hpp>
#include <table/dates.hpp>
#include <table/numbers.hpp>

#include <cmath>

namespace rt::table::internal {

ColumnBuilder::ColumnBuilder(ColumnReading plan, bool is_label, std::size_t expected_rows, Context& context)
    : state_(plan.type == ColumnType::text || is_label ? State::words : State::undecided),
      decimal_(plan.decimal.value_or('.')),
      has_declared_(!context.options.missing.empty()),
      is_label_(is_label),
      context_(context),
      plan_(std::move(plan)) {
  state_ == State::words ? spellings_.codes.reserve(expected_rows) : numbers_.reserve(expected_rows);
}

void ColumnBuilder::add(const Cells& cells) {
  if (state_ == State::numbers) prefault_ahead(numbers_, cells.rows.size());
  if (state_ == State::words) prefault_ahead(spellings_.codes, cells.rows.size());
  std::size_t row = 0;
  for (; row < cells.rows.size() && state_ != State::words; ++row) {
    const std::string_view cell = cells.text(row);
    if (double value = 0;
        state_ == State::numbers && parse_short_number(cell, decimal_, value) && !is_declared_missing(cell)) {
      numbers_.push_back(value);
    } else if (!add_value(cell)) {
      start_words();
      break;
    }
  }
  if (spellings_.words.outgrows_cache()) {
    for (std::size_t ahead = row; ahead < cells.rows.size(); ++ahead)
      spellings_.words.prefetch(cells.text(ahead));
  }
  for (; row < cells.rows.size(); ++row)
    spellings_.codes.push_back(code_of(cells.text(row), cells.line(row)));
}

void ColumnBuilder::add_again(std::size_t first_row, const Cells& cells) {
  for (std::size_t row = 0; row < cells.rows.size() && first_row + row < rows_to_repeat_; ++row) {
    const std::int32_t code = spellings_.codes[first_row + row] = code_of(cells.text(row), cells.line(row));
    if (code != Column::missing_code)
      spellings_.lines[code] = std::min(spellings_.lines[code], cells.line(row));
  }
}

ColumnData ColumnBuilder::finish() && {
  if (plan_.verbatim) return verbatim_column(plan_.name, std::move(spellings_));
  if (plan_.type == ColumnType::text) return text_column(plan_.name, std::move(spellings_), context_);
  ColumnData column{.name = plan_.name,
                    .type = state_ == State::dates ? ColumnType::date : ColumnType::number,
                    .decimal = plan_.decimal,
                    .numbers = std::move(numbers_)};
  if (state_ == State::words) {
    column = infer_column(plan_, std::move(spellings_), is_label_, context_);
  } else {
    for (const std::string& word : missing_words_) context_.note_missing_word(word);
  }
  if (!is_label_) unmask_dates(column, plan_, context_);
  return column;
}

bool ColumnBuilder::add_value(std::string_view cell) {
  const std::optional<double> value =
      cell.empty() || is_declared_missing(cell) ? missing_number : value_of(cell);
  if (!value) {
    if (!(state_ == State::undecided ? is_missing_word(cell) : is_missing_number(cell))) return false;
    add_missing_word(missing_words_, cell);
  }
  numbers_.push_back(value.value_or(missing_number));
  return true;
}

/// Nothing for a cell that can be judged only beside the rest of its column.
std::optional<double> ColumnBuilder::value_of(std::string_view cell) {
  if (double value = 0; state_ != State::dates && parse_plain_number(cell, decimal_, value)) {
    const bool may_be_rounded =
        std::abs(value) > max_exact_integer && cell.find_first_of(".,eEfF") == std::string_view::npos;
    if (may_be_rounded || is_padded_code(cell)) return {};
    state_ = State::numbers;
    return value;
  }
  const auto date = state_ != State::numbers ? parse_date(cell) : std::nullopt;
  const auto time =
      date && date->shape == WrittenDate::Shape::settled ? date->time(DateOrder::ymd) : std::nullopt;
  if (time) state_ = State::dates;
  return time;
}

void ColumnBuilder::start_words() {
  state_ = State::words;
  rows_to_repeat_ = numbers_.size();
  spellings_.codes.reserve(numbers_.capacity());
  spellings_.codes.resize(rows_to_repeat_);
  numbers_ = std::vector<double>();
}

}  // namespace rt::table::internal
