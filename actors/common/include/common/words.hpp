/// Text for people. The archives that go into jobs cannot use fmt, which is a shared library.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

namespace rt::common {

/// As `printf` would print it.
template <class... Values>
std::string printed(const char* format, Values... values) {
  std::string text(static_cast<size_t>(std::snprintf(nullptr, 0, format, values...)), '\0');
  std::snprintf(text.data(), text.size() + 1, format, values...);
  return text;
}

/// "1 part" or "2 parts".
inline std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

inline std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

/// Gives a notice to the caller's handler, or prints it if there is none.
inline void notify(const std::function<void(const std::string&)>& on_notice, const std::string& notice) {
  on_notice ? on_notice(notice) : void(std::fprintf(stderr, "note: %s\n", notice.c_str()));
}

}  // namespace rt::common
