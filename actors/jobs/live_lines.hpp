#pragma once

#include <string>
#include <vector>

#include "settings.hpp"

namespace rt::jobs {

/// Lines on standard error that are redrawn in place, below those that stay.
class LiveLines {
 public:
  /// The settings have the size of the command's terminal. If it has none, nothing is drawn.
  explicit LiveLines(const Settings& settings)
      : columns_(static_cast<size_t>(settings.number("columns").value_or(0))) {}
  LiveLines(const LiveLines&) = delete;
  ~LiveLines() { draw({}); }

  bool has_terminal() const { return columns_ > 0; }
  /// Prints text that stays.
  void say(const std::string& text);
  void note(const std::string& notice) { say("note: " + notice); }
  /// On a terminal, draws a bar for `share` of the work, with `text` beside it and any lines `above` or
  /// `below`.
  void show_progress(double share, const std::string& text, std::vector<std::string> above = {},
                     const std::string& below = "");

 private:
  /// Puts `lines` in the place of those that were drawn last, below `lasting`.
  void draw(const std::vector<std::string>& lines, const std::string& lasting = "");

  size_t columns_;
  std::vector<std::string> drawn_;
};

}  // namespace rt::jobs
