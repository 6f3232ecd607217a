#include "train_output.hpp"

#include <algorithm>
#include <cmath>

namespace rt::jobs {
namespace {

/// The bytes that follow a character's first take no room.
size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
      json.append("\\u00").append({"0123456789abcdef"[c >> 4], "0123456789abcdef"[c & 15]});
    } else {
      json += c;
    }
  }
  return json + "\"";
}

std::string exact(std::optional<double> number) { return number_or(number, "%.15g", "null"); }

template <class Item, class Fields>
std::string objects(const std::vector<Item>& items, const Fields& fields_of) {
  std::string json;
  for (const Item& item : items) json += (json.empty() ? "{" : ", {") + fields_of(item) + "}";
  return "[" + json + "]";
}

std::string joined(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

}  // namespace

std::vector<std::string> aligned(const Cells& rows) {
  std::vector<size_t> widths(rows.at(0).size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back(row[0]).append(widths[0] - width_of(row[0]), ' ');
    for (size_t i = 1; i < row.size(); ++i) line.append(2 + widths[i] - width_of(row[i]), ' ').append(row[i]);
  }
  return lines;
}

std::string number_or(std::optional<double> number, const char* format, const char* absent) {
  if (!number || !std::isfinite(*number)) return absent;
  std::array<char, 400> text{};
  std::snprintf(text.data(), text.size(), format, *number);
  return text.data();
}

std::string harmless(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t at) { return static_cast<unsigned char>(text[at]); };
    const bool is_high_control = byte(i) == 0xC2 && i + 1 < text.size() && byte(i + 1) < 0xA0;
    safe += is_high_control || byte(i) < ' ' || byte(i) == 0x7F ? '?' : text[i];
    if (is_high_control) ++i;
  }
  return safe;
}

std::string summary_as_text(const bagging::Training& training) {
  Cells cells{{"MODEL", "METRIC", "SCORE_VAL", "SCORE_TEST", "FIT_SECONDS", "WEIGHT"}};
  for (const bagging::Standing& row : training.leaderboard) {
    cells.push_back({row.model, std::string(to_string(training.metric)), bagging::score_text(row.score_val),
                     bagging::score_text(row.score_test), number_or(row.fit_seconds, "%.1f"),
                     row.weight > 0 ? number_or(row.weight, "%.2f") : "-"});
  }
  std::string text = joined(aligned(cells));
  if (training.importances.empty()) return text;
  cells = {{"COLUMN", "IMPORTANCE", "DEVIATION"}};
  for (const bagging::Importance& row : training.importances)
    cells.push_back(
        {harmless(row.column), bagging::score_text(row.mean), bagging::score_text(row.deviation)});
  return text + "\n" + joined(aligned(cells));
}

std::string summary_as_json(const bagging::Training& training, size_t rows) {
  const auto scored = [](const bagging::Standing& row) {
    return R"("model": )" + quoted(row.model) + R"(, "score_val": )" + exact(row.score_val) +
           R"(, "score_test": )" + exact(row.score_test) + R"(, "fit_seconds": )" +
           number_or(row.fit_seconds, "%.3f") + R"(, "weight": )" + exact(row.weight);
  };
  const auto left_out = [](const bagging::Standing& row) {
    return R"("model": )" + quoted(row.model) + R"(, "reason": )" + quoted(row.trouble);
  };
  const auto importance = [](const bagging::Importance& row) {
    return R"("column": )" + quoted(row.column) + R"(, "importance": )" + exact(row.mean) +
           R"(, "deviation": )" + exact(row.deviation);
  };
  const learn::Problem problem = training.model.schema.problem;
  return R"({"rows": )" + std::to_string(rows) + R"(, "metric": )" + quoted(to_string(training.metric)) +
         R"(, "leaderboard": )" + objects(training.leaderboard, scored) + R"(, "left_out": )" +
         objects(training.left_out, left_out) + R"(, "best": )" + quoted(training.best) + R"(, "problem": )" +
         quoted(to_string(problem)) + R"(, "threshold": )" +
         exact(problem == learn::Problem::binary ? training.model.threshold : NAN) + R"(, "importances": )" +
         objects(training.importances, importance) + R"(, "seconds": )" +
         number_or(training.seconds, "%.3f") + "}\n";
}

}  // namespace rt::jobs
