#include <table/cell_text.hpp>

#include <algorithm>
#include <array>

namespace rt::table::internal {
namespace {

using namespace std::string_view_literals;

/// The letters that one combining accent turns into a letter of Latin-1, which is two bytes in UTF-8.
struct Accent {
  std::string_view mark;
  std::string_view letters;
  std::string_view composed;
};

constexpr std::array<Accent, 7> accents{{
    {"\u0300", "AEIOUaeiou", "ÀÈÌÒÙàèìòù"},
    {"\u0301", "AEIOUYaeiouy", "ÁÉÍÓÚÝáéíóúý"},
    {"\u0302", "AEIOUaeiou", "ÂÊÎÔÛâêîôû"},
    {"\u0303", "ANOano", "ÃÑÕãñõ"},
    {"\u0308", "AEIOUaeiouy", "ÄËÏÖÜäëïöüÿ"},
    {"\u030A", "Aa", "Åå"},
    {"\u0327", "Cc", "Çç"},
}};

struct LookAlike {
  std::string_view typographic;
  char ascii;
};

constexpr std::array<LookAlike, 11> look_alikes{{
    {"\u00A0", ' '},
    {"\u2009", ' '},
    {"\u202F", ' '},
    {"\u3000", ' '},
    {"\u2013", '-'},
    {"\u2014", '-'},
    {"\u2212", '-'},
    {"\u2018", '\''},
    {"\u2019", '\''},
    {"\u201C", '"'},
    {"\u201D", '"'},
}};

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::size_t found = text.find(from);
  if (found == std::string::npos) return;
  std::string result;
  std::size_t start = 0;
  for (; found != std::string::npos; found = text.find(from, start)) {
    result.append(text, start, found - start).append(to);
    start = found + from.size();
  }
  text = result.append(text, start);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::none_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; });
}

std::string_view trim(std::string_view text) {
  const auto is_padding = [](char c) { return c == ' ' || c == '\t' || c == '\0'; };
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  return text;
}

std::string tidy(std::string_view text) {
  std::string result(text);
  if (is_ascii(text)) return result;
  replace_all(result, "\u00A0", " ");
  for (const Accent& accent : accents) {
    if (result.find(accent.mark) == std::string::npos) continue;
    for (std::size_t i = 0; i < accent.letters.size(); ++i) {
      replace_all(result, std::string(1, accent.letters[i]).append(accent.mark),
                  accent.composed.substr(2 * i, 2));
    }
  }
  return std::string(trim(result));
}

std::string plain_ascii(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // U+FF01 to U+FF5E repeat the printable ASCII characters in order.
    const bool near_full_width = text[i] == '\xEF' && i + 2 < text.size();
    const int code = near_full_width ? 0xF000 | (text[i + 1] & 0x3F) << 6 | (text[i + 2] & 0x3F) : 0;
    const bool full_width = code >= 0xFF01 && code <= 0xFF5E;
    result += full_width ? static_cast<char>(code - 0xFF01 + '!') : text[i];
    if (full_width) i += 2;
  }
  for (const LookAlike& entry : look_alikes) replace_all(result, entry.typographic, {&entry.ascii, 1});
  return result;
}

std::string loose_key(std::string_view text) {
  std::string key = plain_ascii(text);
  if (key.size() > 1 && key.back() == '.') key.pop_back();
  std::transform(key.begin(), key.end(), key.begin(), lower);
  return key;
}

bool same_letters(std::string_view left, std::string_view right) {
  return left.size() == right.size() && std::equal(left.begin(), left.end(), right.begin(),
                                                   [](char a, char b) { return lower(a) == lower(b); });
}

bool is_missing_word(std::string_view text) {
  // Case matters here: Na is an element and Nan is a name.
  constexpr std::array words{"?"sv,    "NA"sv,   "N/A"sv,  "n/a"sv,  "NaN"sv, "nan"sv,
                             "NULL"sv, "null"sv, "#N/A"sv, "<NA>"sv, "\\N"sv};
  return text.size() <= 4 && std::find(words.begin(), words.end(), text) != words.end();
}

bool is_missing_number(std::string_view text) {
  constexpr std::array words{"na"sv,    "n/a"sv,    "n.a."sv,    "nan"sv,     "-nan"sv,   "null"sv,
                             "none"sv,  "nil"sv,    "missing"sv, "\u2013"sv,  "\u2014"sv, "#ref!"sv,
                             "#num!"sv, "#name?"sv, "#div/0!"sv, "#value!"sv, "#null!"sv};
  if (text.empty()) return false;
  const bool is_filler = text.find_first_not_of(text[0]) == std::string_view::npos &&
                         "-.*?"sv.find(text[0]) != std::string_view::npos;
  return is_filler || is_missing_word(text) ||
         std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return same_letters(word, text); });
}

std::optional<bool> parse_boolean(std::string_view text) {
  constexpr std::array yes{"1"sv,    "true"sv, "t"sv,    "yes"sv, "y"sv,  "on"sv,
                           "wahr"sv, "ja"sv,   "vrai"sv, "oui"sv, "sí"sv, "verdadero"sv};
  constexpr std::array no{"0"sv,      "false"sv, "f"sv,    "no"sv,  "n"sv,    "off"sv,
                          "falsch"sv, "nein"sv,  "faux"sv, "non"sv, "falso"sv};
  const auto is_text = [&](std::string_view word) { return same_letters(word, text); };
  if (std::any_of(yes.begin(), yes.end(), is_text)) return true;
  if (std::any_of(no.begin(), no.end(), is_text)) return false;
  return {};
}

}  // namespace rt::table::internal
