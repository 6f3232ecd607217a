#include "notices.hpp"

#include <algorithm>

#include "steps.hpp"

namespace rt::boosting {
namespace {

constexpr size_t max_notices = 100;

/// Without the file's name, the numbers, the plurals and the quoted cells, but with the column's name.
std::string gist_of(std::string text, const std::string& file) {
  if (const size_t at = text.find(file); at != std::string::npos) text.erase(at, file.size());
  const size_t colon = text.find(": ", text.starts_with("warning: ") ? 9 : 0);
  const size_t column = text.find(", column ");
  std::string gist = column < colon ? text.substr(column, colon - column) : "";
  bool is_quoted = false;
  for (const char c : text) {
    if (c == '"') is_quoted = !is_quoted;
    if (!is_quoted && c >= 'a' && c <= 'z' && c != 's') gist += c;
  }
  return gist;
}

}  // namespace

void Notices::add(const std::vector<std::string>& notices, const std::string& file) {
  for (const std::string& text : notices) {
    const auto [entry, is_new] =
        index_of_gist_.emplace(file.empty() ? text : gist_of(text, file), notices_.size());
    is_new ? notices_.push_back({text}) : void(++notices_[entry->second].repeats);
  }
}

void Notices::remove(const std::vector<std::string>& phrases) {
  for (Notice& notice : notices_) {
    const auto is_there = [&](const std::string& phrase) {
      return notice.text.find(phrase) != std::string::npos;
    };
    if (std::ranges::all_of(phrases, is_there)) notice.text.clear();
  }
}

std::vector<std::string> Notices::sentences() const {
  std::vector<std::string> sentences;
  for (const auto& [text, repeats] : notices_) {
    if (!text.empty())
      sentences.push_back(text + (repeats > 0 ? " (likewise in " + counted(repeats, "more part") + ")" : ""));
  }
  if (sentences.size() > max_notices) {
    sentences[max_notices] = "and " + counted(sentences.size() - max_notices, "more note") +
                             ", which `rt inspect` gives for each part";
    sentences.resize(max_notices + 1);
  }
  return sentences;
}

}  // namespace rt::boosting
