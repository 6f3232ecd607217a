/// What `rt boost` prints.
#pragma once

#include <rt/boosting/train.hpp>

#include "live_lines.hpp"

namespace rt::jobs {

/// Shows a training on standard error: a bar on a terminal, and a line a second elsewhere.
class RoundPrinter {
 public:
  RoundPrinter(const boosting::TrainOptions& options, const Settings& settings);
  void print(const std::vector<boosting::Report>& reports);

 private:
  LiveLines live_;
  std::vector<std::string> sets_{"train"};
  int rounds_;
  boosting::Report unprinted_;
  std::chrono::steady_clock::time_point next_line_;
};

struct BoostResult {
  boosting::Matrix matrix;
  boosting::Model model;
  std::optional<double> test_score{};
  double seconds = 0;
};

std::string boost_as_text(const BoostResult& result);
std::string boost_as_json(const BoostResult& result);

}  // namespace rt::jobs
