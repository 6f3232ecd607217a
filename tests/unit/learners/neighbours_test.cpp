#include "models.hpp"

#include <algorithm>
#include <cmath>

namespace rt::learn::test {
namespace {

/// The label follows from `a`, and `b` is noise that is `b_scale` times as wide.
std::string plane_csv(int rows, double b_scale) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> uniform;
  std::string csv = "a,b,y\n";
  for (int row = 0; row < rows; ++row) {
    const double a = uniform(random);
    csv += std::to_string(a) + "," + std::to_string(b_scale * uniform(random)) + "," +
           std::to_string(std::sin(30 * a)) + "\n";
  }
  return csv;
}

double by_looking_at_all(const Split& split, std::uint32_t row, bool weighs_by_distance) {
  const DatasetView data = split.data.view();
  std::vector<std::pair<double, double>> others;
  for (std::uint32_t other : split.train) {
    const double distance =
        std::hypot(data.row(row)[0] - data.row(other)[0], data.row(row)[1] - data.row(other)[1]);
    if (other != row) others.emplace_back(distance, data.labels()[other]);
  }
  std::sort(others.begin(), others.end());
  double sum = 0;
  double total = 0;
  for (const auto& [distance, label] : std::span(others).first(5)) {
    const double say = weighs_by_distance ? 1 / distance : 1;
    sum += say * label;
    total += say;
  }
  return sum / total;
}

TEST_CASE("neighbours predict what a search of all rows does, and leave a training row's own label out") {
  Split split(plane_csv(300, 1));
  for (const char* name : {"KNeighborsUnif", "KNeighborsDist"}) {
    const BuiltIn model{name, {{"scale", "false"}}};
    WholeFit fit = model.fit_whole(split.request());
    for (double value : split.predict(model, fit.model).values) fit.predictions.push_back(value);
    for (std::uint32_t row = 0; row < 300; ++row) {
      CHECK(fit.predictions[row] ==
            doctest::Approx(by_looking_at_all(split, row, model.model.ends_with("Dist"))).epsilon(1e-4));
    }
  }
}

TEST_CASE("features are standardised where that predicts better") {
  for (const auto& [b_scale, better] : {std::pair{1000.0, "true"}, std::pair{0.001, "false"}}) {
    Split split(plane_csv(400, b_scale));
    CHECK(BuiltIn{"KNeighborsUnif"}.fit(split.request()) ==
          BuiltIn{"KNeighborsUnif", {{"scale", better}}}.fit(split.request()));
  }
}

TEST_CASE("rows at one place all count alike, however many neighbours are asked") {
  Split split("c,y\np,a\np,a\np,b\np,a\nq,b\nq,b\np,a\nq,b\n");
  const BuiltIn model{"KNeighborsUnif", {{"n_neighbors", "1"}}};
  const WholeFit fit = model.fit_whole(split.request());
  CHECK(split.predict(model, fit.model).values == std::vector{0.75, 0.25, 0.0, 1.0});
  CHECK(fit.predictions[0] == doctest::Approx(2.0 / 3));
  CHECK(fit.predictions[4] == doctest::Approx(1));
}

TEST_CASE("neighbours that are stopped still give a whole model, and say that their score suffers") {
  Split split(plane_csv(800, 1));
  const BuiltIn model{"KNeighborsDist", {{"scale", "true"}}};
  std::vector<std::string> notices;
  FitRequest request = split.request();
  request.should_stop = [] { return true; };
  request.notify = [&](std::string notice) { notices.push_back(std::move(notice)); };
  const WholeFit fit = model.fit_whole(request);
  CHECK(fit.model == model.fit(split.request()));
  CHECK(fit.predictions.size() == 600);
  CHECK(lines(notices) == doctest::Contains("was stopped"));
}

}  // namespace
}  // namespace rt::learn::test
