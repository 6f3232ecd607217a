#pragma once

#include <rt/table/csv.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace rt::table::internal {

/// What every stage of one reading shares.
struct Context {
  std::string_view source;
  const CsvOptions& options;
  std::vector<std::string> notices{};
  /// The spellings that have been taken for a missing value, which get one notice together.
  std::vector<std::string> missing_words{};

  void notify(std::string_view message) { notices.push_back(cat({source, ": ", message})); }
  void notify(std::size_t line, std::string_view message) {
    notices.push_back(cat({place(source, line), ": ", message}));
  }

  bool is_declared_missing(std::string_view cell) const {
    return !options.missing.empty() &&
           std::find(options.missing.begin(), options.missing.end(), cell) != options.missing.end();
  }

  void note_missing_word(std::string_view word) {
    if (std::find(missing_words.begin(), missing_words.end(), word) != missing_words.end()) return;
    missing_words.emplace_back(word);
  }
};

}  // namespace rt::table::internal
