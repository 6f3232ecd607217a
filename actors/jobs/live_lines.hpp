#pragma once

#include <string>
#include <vector>

namespace rt::jobs {

/// Lines on standard error that are redrawn in place, below those that stay.
class LiveLines {
 public:
  /// The terminal's width, or 0 if there is none, and then nothing may be drawn.
  explicit LiveLines(size_t columns) : columns_(columns) {}
  LiveLines(const LiveLines&) = delete;
  ~LiveLines() { draw({}); }

  bool has_terminal() const { return columns_ > 0; }
  /// Puts `lines` in the place of those that were drawn last, below `lasting`.
  void draw(const std::vector<std::string>& lines, const std::string& lasting = "");
  /// Prints text that stays.
  void say(const std::string& text);

 private:
  size_t columns_;
  std::vector<std::string> drawn_;
};

/// Such as "[########........]".
std::string progress_bar(double share);

}  // namespace rt::jobs
