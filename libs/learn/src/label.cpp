#include "label.hpp"

#include "messages.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rt::learn::internal {
namespace {

using table::Column;
using table::ColumnType;

LabelValues values_of(const Column& column, std::span<const std::uint32_t> used) {
  if (column.type() == ColumnType::text) {
    std::vector<std::string> levels = levels_in(column, used);
    return {levels.size(), std::move(levels)};
  }
  std::vector<double> numbers;
  numbers.reserve(used.size());
  for (std::uint32_t row : used) numbers.push_back(column.numbers()[row]);
  std::erase_if(numbers, [](double number) { return std::isnan(number); });
  const std::size_t rows = numbers.size();
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());

  const bool whole = std::all_of(numbers.begin(), numbers.end(), [](double n) { return n == std::trunc(n); });
  LabelValues values{.count = numbers.size()};
  values.look_like_classes =
      column.type() != ColumnType::number || (whole && are_few_enough(values.count, rows));
  for (std::size_t i = 0; i < std::min(values.count, max_classes); ++i)
    values.texts.push_back(column.text_of(numbers[i]));
  return values;
}

}  // namespace

std::string about_column(std::string_view source, std::string_view column) {
  return cat({source, ", column ", in_quotes(column), ": "});
}

Error no_number_in_label(std::string_view about, std::string_view word) {
  return Error{cat({about, "a regression needs numbers, but the label has ", in_quotes(word),
                    "; pass that to --missing, or pass --problem multiclass"})};
}

Schema infer_label(const Column& column, std::span<const std::uint32_t> rows, std::optional<Problem> wanted,
                   std::string_view source) {
  return infer_label(column.name(), values_of(column, rows), wanted, source);
}

bool are_few_enough(std::size_t values, std::size_t rows) {
  const std::size_t rows_per_class = rows <= 1000 ? 10 : 20;
  return values <= max_classes && values * rows_per_class <= rows;
}

Schema infer_label(std::string_view name, LabelValues values, std::optional<Problem> wanted,
                   std::string_view source) {
  const std::string about = about_column(source, name);
  if (values.count == 0) throw Error(cat({about, "the label has no values; choose another with --label"}));
  if (values.count == 1) {
    throw Error(cat({about, "the label is always ", in_quotes(values.texts[0]),
                     ", so there is nothing to learn; add other rows, or choose another with --label"}));
  }
  const Problem inferred = values.count == 2          ? Problem::binary
                           : values.look_like_classes ? Problem::multiclass
                                                      : Problem::regression;
  Schema schema{.label = std::string(name), .problem = wanted.value_or(inferred)};
  if (schema.problem == Problem::regression) return schema;
  if (schema.problem == Problem::binary && values.count > 2) {
    throw Error(cat({about, "a binary label has 2 values, but this one has ", std::to_string(values.count),
                     " (", listed(values.texts), "); correct them, or pass --problem multiclass"}));
  }
  if (values.count > max_classes) {
    throw Error(cat({about, "the label has ", counted(values.count, "value"), ", more than the limit of ",
                     std::to_string(max_classes), " classes; check --label, or pass --problem regression"}));
  }
  schema.classes = std::move(values.texts);
  return schema;
}

Encoded encode_label(const Schema& schema, const Column& column, std::string_view source) {
  if (schema.problem != Problem::regression) return as_categories(column, schema.classes);
  Encoded labels = as_numbers(column);
  for (std::size_t row = 0; row < labels.cells.size(); ++row) {
    if (std::abs(labels.cells[row]) > std::numeric_limits<float>::max()) {
      throw Error(
          cat({about_column(source, column.name()), "the label of row ", std::to_string(row + 1), " is ",
               in_quotes(column.text(row)), ", which is too large to learn; correct it or leave it empty"}));
    }
  }
  return labels;
}

}  // namespace rt::learn::internal
