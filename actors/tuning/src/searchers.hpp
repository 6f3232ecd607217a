/// Choosing the next configuration. A choice depends only on the seed and on the trials so far.
#pragma once

#include <rt/tuning/study.hpp>
#include <span>

#include "values.hpp"

namespace rt::tuning {

/// A score turned so that higher is better.
inline double merit(Mode mode, double score) { return mode == Mode::max ? score : -score; }

/// The score of a trial that has failed does not count.
inline bool is_scored(const Trial& trial) { return trial.score && trial.state != Trial::State::failed; }

Config draw(const Space& space, Random& random);

/// At most a little over `max_trials`.
size_t grid_size(const Space& space, int points);
/// The last parameter changes fastest.
Config grid_point(const Space& space, int points, size_t index);

/// The tree-structured Parzen estimator. Trials that have no score yet count as bad, which keeps the next
/// away from them.
Config suggest(const Space& space, Mode mode, std::span<const Trial> trials, Random& random);

/// For population-based training: each number a little higher or lower, and now and then a fresh draw.
Config perturb(const Space& space, const Config& config, Random& random);

}  // namespace rt::tuning
