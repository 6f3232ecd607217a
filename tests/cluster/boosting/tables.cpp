#include "tables.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

namespace rt::test {

Words rows(int first, int end, Label label) {
  constexpr std::array colours{"red", "green", "blue", "grey", "pink"};
  Words lines;
  for (int row = first; row < end; ++row) {
    std::mt19937 random(row);
    const int a = random() % 100, b = random() % 100, colour = random() % colours.size();
    const int value = a + b / 2 + (colour % 2) * 60 + random() % 10;
    const std::string y = label == Label::number   ? fmt::format("{}.5", value)
                          : label == Label::binary ? (value > 100 ? "high" : "low")
                                                   : fmt::format("{}", std::min(value / 70, 2));
    lines.push_back(fmt::format("{},{},{},{}", a, b, colours.at(colour), y));
  }
  return lines;
}

std::string text_of(const Words& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

void write_parts(const TemporaryFolder& folder, Label label, int parts) {
  for (int part = 0; part < parts; ++part) {
    folder.write(fmt::format("data/{}.part", part),
                 heading + text_of(rows(2000 * part / parts, 2000 * (part + 1) / parts, label)));
  }
  folder.write("test.csv", heading + text_of(rows(2000, 2500, label)));
}

Words boost(const Words& flags) { return joined({"boost", "data/*.part", "--label", "y", "--json"}, flags); }

}  // namespace rt::test
