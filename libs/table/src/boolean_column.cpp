#include "column_type.hpp"

#include <table/cell_text.hpp>

#include <array>

namespace rt::table::internal {
namespace {

/// T and F, or Y and N, are booleans. T, F and N are three kinds of something.
bool are_letters_of_one_pair(std::string_view letters) {
  return letters.find_first_not_of("tfTF") == std::string_view::npos ||
         letters.find_first_not_of("ynYN") == std::string_view::npos;
}

}  // namespace

std::optional<ColumnData> boolean_column(const Remarks& remarks) {
  const Spellings& cells = remarks.cells;
  std::vector<double> values;
  std::array<bool, 2> seen{};
  std::string letters;
  std::size_t digits = 0;
  for (std::size_t word = 0; word < cells.words.size(); ++word) {
    const std::string_view text = cells.words[word];
    values.push_back(missing_number);
    if (is_missing_word(text)) continue;
    const std::optional<bool> value = parse_boolean(text);
    if (!value) return {};
    values.back() = *value ? 1 : 0;
    seen[*value ? 1 : 0] = true;
    if (text == "0" || text == "1") {
      ++digits;
    } else if (text.size() == 1) {
      letters += text;
    }
  }
  // A letter among digits is a code, as in 0, 1 and F.
  if (!seen[0] || !seen[1] || !are_letters_of_one_pair(letters) || (digits > 0 && !letters.empty()))
    return {};
  remarks.note_missing_words();
  return ColumnData{.type = ColumnType::boolean, .numbers = cells.spread(values)};
}

}  // namespace rt::table::internal
