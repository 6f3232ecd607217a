#include "live_lines.hpp"

#include <algorithm>
#include <cstdio>

#include "text.hpp"

namespace rt::jobs {

void LiveLines::draw(const std::vector<std::string>& lines, const std::string& lasting) {
  // Each line is written over and then cleared to its end, which does not flicker.
  std::string text = drawn_.empty() ? "" : "\r\033[" + std::to_string(drawn_.size()) + "A";
  if (!lasting.empty()) text += (drawn_.empty() ? "" : "\033[J") + lasting + "\n";
  // A line that wrapped would put the count of lines out.
  for (const std::string& line : lines) text += line.substr(0, columns_ - 1) + "\033[K\n";
  if (!drawn_.empty()) text += "\033[J";
  drawn_ = lines;
  std::fputs(text.c_str(), stderr);
}

void LiveLines::say(const std::string& text) {
  std::string lines;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find('\n', start);
    lines += harmless(text.substr(start, end - start)) + (end != std::string::npos ? "\n" : "");
  }
  draw(drawn_, lines);
}

void LiveLines::show_progress(double share, const std::string& text, std::vector<std::string> above,
                              const std::string& below) {
  if (!has_terminal()) return;
  constexpr size_t width = 32;
  std::string bar(static_cast<size_t>(width * std::clamp(share, 0.0, 1.0)), '#');
  bar.resize(width, '.');
  above.push_back("[" + bar + "] " + text);
  if (!below.empty()) above.push_back(harmless(below));
  draw(above);
}

}  // namespace rt::jobs
