// What the text of a cell means, however it was typed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rt::table::internal {

bool is_ascii(std::string_view text);

/// `text` without the spaces, tabs and NULs around it.
std::string_view trim(std::string_view text);

/// Undoes differences that cannot be seen: no-break spaces, and Latin accents stored apart from their letter.
std::string tidy(std::string_view text);

/// Full-width letters and digits, and typographic dashes, quotes and spaces, as ASCII.
std::string plain_ascii(std::string_view text);

/// The same key for texts that differ only in ASCII case, in typography or by a final full stop.
std::string loose_key(std::string_view text);

/// Compares without regard to ASCII case.
bool same_letters(std::string_view left, std::string_view right);

/// Whether `text` means "missing" in any column, as NA does.
bool is_missing_word(std::string_view text);

/// Whether `text` means "missing" among numbers. Among words, "None" and "-" are values.
bool is_missing_number(std::string_view text);

/// What `text` says if it is a word for true or false, in any case, or 1 or 0.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace rt::table::internal
