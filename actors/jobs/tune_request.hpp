/// What `rt tune` has read from a study's file.
#pragma once

#include <rt/tuning/study.hpp>

namespace rt::jobs {

/// What each trial runs.
struct Program {
  std::vector<std::string> command;
  /// The configuration goes in variables, and not in arguments.
  bool takes_variables = false;
  /// Where it starts if its host has that. Empty for the job's own folder.
  std::string folder;
  std::optional<double> timeout;
};

/// The fields mean what they do in `tuning::Options`.
struct TuneRequest {
  tuning::Space space;
  Program program;
  std::string metric;
  tuning::Mode mode = tuning::Mode::max;
  std::optional<int> trials;
  std::optional<double> time_limit;
  std::optional<double> target;
  tuning::Searcher searcher = tuning::Searcher::tpe;
  tuning::Scheduler scheduler = tuning::Scheduler::fifo;
  std::string time_key;
  std::optional<double> max_time;
  double grace = 1;
  double reduction = 3;
  Resources resources;
  std::optional<int> max_concurrent;
  uint64_t seed = 0;
  int grid_points = 5;

  tuning::Options options() const {
    return {.metric = metric,
            .mode = mode,
            .trials = trials,
            .time_limit = time_limit,
            .target = target,
            .searcher = searcher,
            .scheduler = scheduler,
            .time_key = time_key,
            .max_time = max_time,
            .grace = grace,
            .reduction = reduction,
            .resources = resources,
            .max_concurrent = max_concurrent,
            .seed = seed,
            .grid_points = grid_points};
  }
};

/// Of a parameter that a program takes as a variable.
inline std::string variable_name(const std::string& name) {
  std::string upper;
  for (const unsigned char letter : name)
    upper += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  return upper;
}

}  // namespace rt::jobs
