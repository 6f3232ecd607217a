/// What a program under `rt tune` prints to report.
#pragma once

#include <rt/tuning/tuning.hpp>

namespace rt::jobs {

struct ReportLine {
  std::string text;
  /// None if it is not JSON after all.
  std::optional<std::vector<tuning::Reading>> readings{};
  /// The file that it names.
  std::optional<std::string> checkpoint{};
};

/// Nothing unless it starts as a report does.
std::optional<ReportLine> read_report_line(std::string_view text);

}  // namespace rt::jobs
