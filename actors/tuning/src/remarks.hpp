#pragma once

#include <rt/tuning/study.hpp>

namespace rt::tuning {

/// What a user should know before they run more trials. The result has a best trial.
std::vector<std::string> remarks_on(const Result& result, const Options& options);

/// "0.4 s", "12 min" or "3.5 h".
std::string duration_text(double seconds);

}  // namespace rt::tuning
