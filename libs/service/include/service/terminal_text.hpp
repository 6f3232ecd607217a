/// Text from users and jobs, made fit for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace rt::service {

/// Control characters, line ends too, and bytes that are not UTF-8 become escapes such as \x1b.
std::string printable(std::string_view text);

/// Quoted, if need be, so that a shell reads it as one word.
std::string shell_word(std::string_view text);

/// The last few lines, each made printable and put on an indented line of its own.
std::string quote_last_lines(std::string_view text);

}  // namespace rt::service
