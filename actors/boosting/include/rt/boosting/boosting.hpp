/// Data-parallel XGBoost and LightGBM on a table in parts. docs/boosting.md is the guide.
///
///     rt::Ref<Matrix> rows = rt::boosting::load("data/*.part", {.label = "y"});
///     rt::Ref<Model> model = rt::boosting::train(rows, {.rounds = 200});
///     rt::boosting::save(rt::get(model), "model");
#pragma once

#include <rt/boosting/matrix.hpp>
#include <rt/boosting/train.hpp>
