#include "report_line.hpp"

#include <charconv>
#include <cmath>

#include "base/failure.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace rt::jobs {
namespace {

/// Python writes these three for numbers that JSON lacks. They become null, which stands for NaN.
std::string as_strict_json(std::string_view line) {
  std::string strict;
  bool is_in_text = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    const size_t length = is_in_text                      ? 0
                          : rest.starts_with("NaN")       ? 3
                          : rest.starts_with("Infinity")  ? 8
                          : rest.starts_with("-Infinity") ? 9
                                                          : 0;
    if (length > 0) {
      strict += "null";
      i += length - 1;
      continue;
    }
    strict += line[i];
    if (is_in_text && line[i] == '\\' && i + 1 < line.size()) {
      strict += line[++i];
    } else if (line[i] == '"') {
      is_in_text = !is_in_text;
    }
  }
  return strict;
}

std::vector<tuning::Reading> readings_in(const Json& report) {
  std::vector<tuning::Reading> readings;
  for (const auto& [name, value] : report.members()) {
    if (readings.size() == tuning::max_metrics) break;
    if (value.is<int64_t>() || value.is<double>() || value.is_null())
      readings.emplace_back(name, value.is_null() ? NAN : value.number());
    // As `"%.3f" % accuracy` gives.
    double number = 0;
    const std::string_view text =
        value.is<std::string>() && name != "checkpoint" ? std::string_view(value.text()) : "";
    if (const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
        error == std::errc() && end == text.end())
      readings.emplace_back(name, number);
  }
  return readings;
}

}  // namespace

std::optional<ReportLine> read_report_line(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{')) return std::nullopt;
  ReportLine line{std::string(text)};
  try {
    const Json report = Json::parse(as_strict_json(text));
    line.readings = readings_in(report);
    if (report["checkpoint"].is<std::string>()) line.checkpoint = report["checkpoint"].text();
  } catch (const Failure&) {
    // It is quoted if the program never does better.
  }
  return line;
}

}  // namespace rt::jobs
