#include "models.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>

namespace rt::learn::test {
namespace {

std::vector<std::byte> read_sample(const std::string& name) {
  std::ifstream file(RT_SOURCE_DIR "/tests/unit/learners/format-1/" + name, std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

struct Sample {
  const char* model;
  const char* file;
  /// Of the validation rows of `awkward_csv(Problem::multiclass, 160)`, whose other rows it was trained on.
  double log_loss;
};

const std::vector<Sample> samples{
    {"KNeighborsDist", "neighbours.bin", 1.0710548},
    {"CatBoost", "trees.bin", 0.5294815},
    {"NeuralNetFastAI", "network.bin", 0.2042860},
    {"ExtraTreesGini", "forest.bin", 0.2416374},
    // In LightGBM's own text, and trained on other rows.
    {"LightGBM", "lightgbm.txt", 1.01394},
};

TEST_CASE("models stored in format 1 predict as they did") {
  const Split split(awkward_csv(Problem::multiclass, 160));
  for (const Sample& sample : samples) {
    CHECK(split.score_of(split.predict({sample.model}, read_sample(sample.file)), Metric::log_loss) ==
          doctest::Approx(sample.log_loss));
  }
}

TEST_CASE("a newer format, another learner's model and a model for other data are refused") {
  const Split split(awkward_csv(Problem::multiclass, 160));
  const Split other(awkward_csv(Problem::binary, 160));
  for (const Sample& sample : std::span(samples).first(3)) {
    std::vector<std::byte> bytes = read_sample(sample.file);
    CHECK_REFUSED(other.predict({sample.model}, bytes), "other features or classes");
    CHECK_REFUSED(split.predict({&sample == samples.data() ? "XGBoost" : "KNeighborsUnif"}, bytes),
                  "another learner");
    bytes[3] = std::byte{2};
    CHECK_REFUSED(split.predict({sample.model}, bytes), "the model is in format 2");
  }
}

void damage(std::vector<std::byte>& bytes, std::mt19937& random) {
  // Counts and indices lie near the start of most models.
  const std::size_t at =
      random() % (random() % 2 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 200));
  switch (random() % 5) {
    case 0: bytes[at] = static_cast<std::byte>(random()); break;
    case 1: bytes[at] ^= static_cast<std::byte>(1 << random() % 8); break;
    case 2: bytes[at] = static_cast<std::byte>("0123456789- "[random() % 12]); break;
    case 3: bytes.insert(bytes.begin() + at, random() % 5, std::byte{0xFF}); break;
    default: bytes.erase(bytes.begin() + at); break;
  }
}

TEST_CASE("damaged bytes give an error or finite predictions, and bytes cut short an error") {
  const Split split(awkward_csv(Problem::multiclass, 160));
  std::mt19937 random(1);
  for (const Sample& sample : samples) {
    INFO(std::string(sample.file));
    const std::vector<std::byte> whole = read_sample(sample.file);
    int refused = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      std::vector<std::byte> bytes = whole;
      for (unsigned hits = 1 + random() % 3; hits > 0; --hits) damage(bytes, random);
      try {
        const Predictions predictions = split.predict({sample.model}, bytes);
        REQUIRE(predictions.rows() == split.validation.size());
        REQUIRE(std::ranges::all_of(predictions.values, [](double value) { return std::isfinite(value); }));
      } catch (const Error&) {
        ++refused;
      }
    }
    CHECK(refused > 500);
    for (std::size_t size = 0; size + 1 < whole.size(); size += 7) {
      REQUIRE_THROWS_AS(split.predict({sample.model}, std::span(whole).first(size)), Error);
    }
  }
}

}  // namespace
}  // namespace rt::learn::test
