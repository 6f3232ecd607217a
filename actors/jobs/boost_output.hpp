/// What `rt boost` prints.
#pragma once

#include <rt/boosting/train.hpp>

namespace rt::jobs {

/// Prints notices, and a round's scores now and then, on standard error.
class RoundPrinter {
 public:
  explicit RoundPrinter(const boosting::TrainOptions& options);
  void print(const std::vector<boosting::Report>& reports);

 private:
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
