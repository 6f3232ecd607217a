#pragma once

#include <rt/table/csv.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table::internal {

/// Keeps a few distinct words, for a notice. Fillers such as "***" come in any length.
inline void add_missing_word(std::vector<std::string>& words, std::string_view word) {
  constexpr std::size_t max_words = 32;
  if (words.size() < max_words && std::find(words.begin(), words.end(), word) == words.end())
    words.emplace_back(word);
}

/// What every stage of one reading shares.
struct Context {
  /// One of the files that make the table. The lines of all are counted on from each other.
  struct File {
    std::string_view name;
    std::size_t lines_before = 0;
  };

  /// The file being read, and afterwards the whole table.
  std::string_view source;
  const CsvOptions& options;
  std::vector<std::string> notices{};
  /// The spellings that have been taken for a missing value, which get one notice together.
  std::vector<std::string> missing_words{};
  std::vector<File> files{};
  /// The order that an earlier column of dates has shown.
  std::optional<DateOrder> date_order{};

  /// The file and line that a line of the whole table stands for.
  std::string place_of(std::size_t line) const {
    const auto file =
        std::find_if(files.rbegin(), files.rend(), [&](const File& f) { return f.lines_before < line; });
    return place(file->name, line - file->lines_before);
  }

  void notify(std::string_view message) { notices.push_back(cat({source, ": ", message})); }
  void notify(std::size_t line, std::string_view message) {
    notices.push_back(cat({place(source, line), ": ", message}));
  }

  bool is_declared_missing(std::string_view cell) const {
    return !options.missing.empty() &&
           std::find(options.missing.begin(), options.missing.end(), cell) != options.missing.end();
  }

  void note_missing_word(std::string_view word) { add_missing_word(missing_words, word); }
};

}  // namespace rt::table::internal
