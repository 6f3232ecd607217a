// Folds, and bagging with a learner of the user's own.
#include "helpers.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace rt::learn::test {
namespace {

using Rows = std::vector<std::uint32_t>;

/// Predicts the mean label of its training rows.
struct MeanLearner {
  double offset = 0;
  std::size_t extra_values = 0;

  std::string_view name() const { return "Mean"; }

  std::vector<std::byte> fit(const FitRequest& request) const {
    double sum = 0;
    for (std::uint32_t row : request.train_rows) sum += request.data.labels()[row];
    const double mean = sum / static_cast<double>(request.train_rows.size());
    const auto bytes = std::as_bytes(std::span(&mean, 1));
    return {bytes.begin(), bytes.end()};
  }

  std::vector<double> predict(const PredictRequest& request) const {
    double mean = 0;
    std::memcpy(&mean, request.model.data(), sizeof mean);
    std::vector<double> values(request.rows.size() + extra_values, mean + offset);
    return values;
  }
};

static_assert(Learner<MeanLearner> && Learner<LightGbm> && !Learner<Fold>);
static_assert(std::is_aggregate_v<LightGbm> && std::is_aggregate_v<FoldResult> &&
              std::is_aggregate_v<BaggedModel>);

TEST_CASE("each repeat holds out every row once, with classes and sizes spread evenly") {
  for (unsigned seed = 0; seed < 25; ++seed) {
    CAPTURE(seed);
    const Dataset data = train_on(synthetic_csv(Problem::multiclass, 30 + 7 * static_cast<int>(seed), seed));
    const int count = 2 + static_cast<int>(seed % 9);
    const std::vector<Fold> folds = make_folds(data.view(), {.folds = count, .repeats = 2, .seed = seed});
    std::vector<int> times_held_out(data.view().rows());
    for (const Fold& fold : folds) {
      CHECK(fold.held_out.size() - data.view().rows() / count <= 1);
      for (std::uint32_t row : fold.held_out) ++times_held_out[row];
      for (double label : {0, 1, 2}) {
        const auto labels = data.view().labels();
        const auto in_fold = std::count_if(fold.held_out.begin(), fold.held_out.end(),
                                           [&](std::uint32_t row) { return labels[row] == label; });
        CHECK(std::abs(in_fold * count - std::count(labels.begin(), labels.end(), label)) < count);
      }
    }
    CHECK(times_held_out == std::vector<int>(data.view().rows(), 2));
    CHECK(folds[0].held_out != folds[count].held_out);
    CHECK(folds[count + 1].name == "S2F2");
  }
}

TEST_CASE("a group's rows stay in one fold, classes are still spread, and repeats differ") {
  for (unsigned seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string csv = "x,patient,y\n";
    for (int group = 0; group < 60; ++group) {
      for (unsigned left = 1 + random() % 9; left > 0; --left)
        csv += std::to_string(random() % 9) + ",p" + std::to_string(group) +
               (group % 6 == 0 ? ",ill\n" : ",well\n");
    }
    const Dataset data = train_on(csv, {.label = "y", .group = "patient"});
    const DatasetView view = data.view();
    const std::vector<Fold> folds = make_folds(view, {.folds = 5, .repeats = 2, .seed = seed});
    std::size_t groups = 0;
    std::size_t rows = 0;
    for (const Fold& fold : folds) {
      std::set<std::uint32_t> its_groups;
      std::set<double> its_classes;
      for (const std::uint32_t row : fold.held_out) {
        its_groups.insert(view.groups()[row]);
        its_classes.insert(view.labels()[row]);
      }
      groups += its_groups.size();
      rows += fold.held_out.size();
      CHECK(its_classes.size() == 2);
      CHECK(std::abs(static_cast<int>(fold.held_out.size()) - static_cast<int>(view.rows() / 5)) < 18);
    }
    CHECK(groups == 2 * 60);
    CHECK(rows == 2 * view.rows());
    CHECK(folds[0].held_out != folds[5].held_out);
    CHECK_REFUSED(make_folds(view, {.folds = 61}), "61 folds of 60 groups");
  }
}

TEST_CASE("a fold that is out of time returns what it has, and a refit takes the rounds that it is given") {
  const Dataset data = train_on(synthetic_csv(Problem::regression, 200));
  const FoldResult hurried = fit_fold(LightGbm{}, data.view(), make_folds(data.view())[0], {.seconds = 0});
  CHECK(hurried.was_cut_short);
  CHECK(hurried.rounds == 1);
  const FoldResult full = fit_fold(LightGbm{}, data.view(), {"FULL"}, {.rounds = 7});
  CHECK_FALSE(full.was_cut_short);
  CHECK(full.rounds == 7);
}

TEST_CASE("a seed gives the same folds on every platform and in every release") {
  const Dataset data = train_on("x,y\n0,a\n1,b\n2,a\n3,b\n4,a\n5,b\n6,a\n7,b\n8,a\n9,b\n10,a\n11,b\n");
  const std::vector<Fold> folds = make_folds(data.view(), {.folds = 3, .seed = 7});
  CHECK(folds[0].held_out == Rows{1, 2, 4, 5});
  CHECK(folds[1].held_out == Rows{3, 8, 10, 11});
  CHECK(folds[0].seed == 1910343844960271083U);
  CHECK_REFUSED(make_folds(data.view(), {.folds = 13}), "13 folds of 12 labelled rows");
  CHECK_REFUSED(make_folds(data.view(), {.folds = 1}), "at least 2");
  CHECK_REFUSED(make_folds(data.view(), {.repeats = 0}), "repeats");
}

TEST_CASE("a row's out-of-fold prediction comes from models that never saw it") {
  const Dataset data = train_on("x,y\n1,1.5\n2,2.5\n3,6.5\n");
  const std::vector<FoldResult> results = fit_all(MeanLearner{}, data, {.folds = 3, .repeats = 2});
  CHECK(out_of_fold(data.view(), results).values == std::vector{4.5, 4.0, 2.0});
  CHECK_REFUSED(out_of_fold(data.view(), std::span(results).first(2)), "no fold held out 1 row");
}

TEST_CASE("folds give the same bits in whatever order they finish") {
  const Dataset data = train_on(synthetic_csv(Problem::regression, 100));
  std::vector<FoldResult> results = fit_all(MeanLearner{}, data, {.folds = 11, .repeats = 3}, data.view());
  const Predictions held_out = out_of_fold(data.view(), results);
  const BaggedModel model = make_bagged_model(MeanLearner{}, data.schema, results);
  std::reverse(results.begin(), results.end());
  CHECK(out_of_fold(data.view(), results) == held_out);
  CHECK(make_bagged_model(MeanLearner{}, data.schema, results) == model);
  CHECK(bagged_test_predictions(results) == predict(MeanLearner{}, model, data.view()));
  CHECK_REFUSED(predict(LightGbm{}, model, data.view()), "trained by Mean");
}

TEST_CASE("a learner's wrong predictions and a fold of other data are refused") {
  const Dataset data = train_on("x,y\n1,1.5\n2,2.5\n3,6.5\n");
  const Fold fold{.name = "S1F1", .held_out = {0}};
  CHECK_REFUSED(fit_fold(MeanLearner{.extra_values = 1}, data.view(), fold),
                "Mean predicted 2 numbers for 1 row");
  CHECK_REFUSED(fit_fold(MeanLearner{.offset = NAN}, data.view(), fold), "NaN");
  CHECK_REFUSED(fit_fold(MeanLearner{}, data.view(), {.name = "S1F1", .held_out = {3}}), "does not fit");
  CHECK_REFUSED(fit_fold(MeanLearner{}, data.view(), fold, {.metric = Metric::f1}), "cannot score");
}

TEST_CASE("a prediction becomes the label as the training table has it") {
  const std::vector<double> prediction{0.25, 0.75};
  CHECK(label_text(train_on("x,y\n1,<=50K\n2,>50K\n").schema, prediction) == ">50K");
  CHECK(label_text(train_on("x,y\n1,1000000\n2,2\n").schema, prediction) == "1000000");
  CHECK(label_text({.label = "y"}, std::span(prediction).first(1)) == "0.25");
  CHECK_REFUSED(label_text({.label = "y"}, prediction), "does not fit");
}

}  // namespace
}  // namespace rt::learn::test
