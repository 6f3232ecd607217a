// All of the learning library, and the reader of the tables that it learns from.
#pragma once

#include <rt/learn/bagged_model.hpp>
#include <rt/learn/dataset.hpp>
#include <rt/learn/describe.hpp>
#include <rt/learn/ensemble.hpp>
#include <rt/learn/fit.hpp>
#include <rt/learn/fold_cache.hpp>
#include <rt/learn/folds.hpp>
#include <rt/learn/importance.hpp>
#include <rt/learn/learner.hpp>
#include <rt/learn/lightgbm.hpp>
#include <rt/learn/metrics.hpp>
#include <rt/learn/portfolio.hpp>
#include <rt/learn/predictions.hpp>
#include <rt/learn/predictor.hpp>
#include <rt/learn/schema.hpp>
#include <rt/table/csv.hpp>
