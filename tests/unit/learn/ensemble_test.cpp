// Stored ensembles, the Predictor, importances, and the cache of folds.
#include "helpers.hpp"

#include "manifest.hpp"
#include "sealed_lines.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>

namespace rt::learn::test {
namespace {

namespace fs = std::filesystem;

struct Folder {
  std::string path = fs::temp_directory_path() / "rt-ensemble-XXXXXX";

  Folder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  ~Folder() { fs::remove_all(path); }

  std::string read(const std::string& file) const {
    std::ifstream stream(fs::path(path) / file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  void write(const std::string& file, const std::string& text) const {
    std::ofstream(fs::path(path) / file) << text;
  }
};

/// LightGBM feeds a stacked LightGBM, which shares the weight with a constant. Another constant has none.
struct Stacked : Folder {
  Dataset data = train_on(synthetic_csv(Problem::binary, 150));
  Ensemble model{data.schema, {}, 0.4};
  Predictions expected;

  Stacked() {
    const LightGbm learner{.learning_rate = 0.5, .max_rounds = 5};
    const auto folds_of = [&](const LearnerRef& by, std::span<const FoldResult> results) {
      return make_bagged_model(by, data.schema, results).folds;
    };
    const std::vector<FoldResult> base = fit_all(learner, data, {.folds = 3}, data.view());
    const Predictions held_out = out_of_fold(data.view(), base);
    const Predictions bagged = bagged_test_predictions(base);
    const Dataset inputs{data.schema, stack_features(data.view(), std::array{&held_out})};
    const std::vector<std::byte> test = stack_features(data.view(), std::array{&bagged});
    const std::vector<FoldResult> top = fit_all(learner, inputs, {.folds = 3}, DatasetView(test));
    const std::vector<FoldResult> constant = fit_all(Baseline{}, data, {.folds = 2}, data.view());
    model.bags = {{"Unused", "Baseline", 0, false, false, folds_of(Baseline{}, constant)},
                  {"LightGBM", "LightGBM", 0, false, true, folds_of(learner, base)},
                  {"Baseline", "Baseline", 0.1, false, false, folds_of(Baseline{}, constant)},
                  {"LightGBM_L2", "LightGBM", 0.9, true, false, folds_of(learner, top)}};
    const Predictions parts[] = {bagged_test_predictions(constant), bagged_test_predictions(top)};
    expected = blend(std::array{&parts[0], &parts[1]}, std::array{0.1, 0.9});
    save_model(model, path);
  }
};

TEST_CASE_FIXTURE(Stacked,
                  "a stored stack predicts what its folds did, on any threads, and reads only what it uses") {
  fs::remove(path + "/fold-1.bin");
  const Ensemble loaded = load_ensemble(path);
  CHECK(loaded.bags == std::vector(model.bags.begin() + 1, model.bags.end()));
  CHECK(loaded.threshold == 0.4);
  for (const int threads : {1, 2, 7}) CHECK(predict(loaded.bags, data.view(), threads) == expected);
  CHECK(load_ensemble(path, "LightGBM").bags.size() == 1);
  CHECK(load_ensemble(path, "LightGBM_L2").bags.size() == 2);
  CHECK_REFUSED(load_ensemble(path, "Unused"), "damaged: fold-1.bin");
  CHECK_REFUSED(load_ensemble(path, "XGBoost"), "it has Unused, LightGBM, Baseline, LightGBM_L2");
  CHECK_REFUSED(load_model(path), "an ensemble of 3 models");
}

TEST_CASE_FIXTURE(Stacked,
                  "a predictor matches columns by name, takes unseen categories, and applies the threshold") {
  write("new.csv", "rare,colour,x\n0,blue,1\n0,red,9\n0,mauve,0.5\n");
  const Answers answers = Predictor(path).predict_file(path + "/new.csv");
  CHECK(answers.labels == std::vector<std::string>{"no", "yes", "no"});
  CHECK(lines(answers.notices) == doctest::Contains("mauve"));
  model.threshold = 0.001;
  CHECK(Predictor(model).predict_file(path + "/new.csv").labels == std::vector<std::string>(3, "yes"));
  write("new.csv", "rare,x\n0,1\n");
  CHECK_REFUSED(Predictor(path).predict_file(path + "/new.csv"), "colour");
}

TEST_CASE_FIXTURE(
    Stacked, "a model that was tampered with and sealed again predicts or is refused, and never crashes") {
  const std::vector<internal::Line> sound =
      internal::unseal_lines(read("model.rt"), "rt-model", 1, "").value();
  const std::string fold = read("fold-3.bin");
  const table::Table rows = table::parse_csv("x,colour,rare\n1,blue,0\n9,red,\n");
  const std::vector<std::string> values{"",      "0",    "-1",       "1e999",     "nan",
                                        "feeds", "tops", "Baseline", "regression"};
  std::mt19937 random(1);
  int refused = 0;
  constexpr int trials = 1500;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<internal::Line> changed = sound;
    std::string bytes = fold;
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      const auto line = changed.begin() + static_cast<int>(random() % changed.size());
      switch (random() % 6) {
        case 0: changed.erase(line); break;
        case 1: changed.insert(line, sound[random() % sound.size()]); break;
        case 2: line->value = values[random() % values.size()]; break;
        case 3: line->key = sound[random() % sound.size()].key; break;
        case 4: bytes[random() % bytes.size()] = static_cast<char>(random()); break;
        default: bytes.resize(1 + random() % bytes.size());
      }
    }
    for (internal::Line& line : changed) {
      if (line.value == internal::checksum(fold)) line.value = internal::checksum(bytes);
    }
    write("fold-3.bin", bytes);
    write("model.rt", internal::seal_lines("rt-model", 1, changed));
    try {
      REQUIRE(Predictor(path, {.threads = 1}).predict(rows.view()).labels.size() == 2);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK(refused > trials / 2);
  CHECK(refused < trials);
}

TEST_CASE_FIXTURE(Stacked, "a pipe in a fold's place is damage, and is not waited for") {
  fs::remove(path + "/fold-4.bin");
  REQUIRE(mkfifo((path + "/fold-4.bin").c_str(), 0600) == 0);
  CHECK_REFUSED(load_ensemble(path), "damaged: fold-4.bin");
}

TEST_CASE_FIXTURE(Stacked,
                  "shuffling a column that the label follows from costs score, and another does not") {
  Shuffle shuffle{.metric = Metric::log_loss, .columns = columns_of(data.schema)};
  for (std::uint32_t row = 0; row < data.view().rows(); ++row) shuffle.rows.push_back(row);
  const std::vector<double> losses = score_losses(model.bags, model.threshold, data.view(), shuffle);
  REQUIRE(losses.size() == 3);
  CHECK(losses[0] > 0.2);
  CHECK(losses[1] > 0.1);
  CHECK(std::abs(losses[2]) < 0.02);
}

FoldResult sample_fold() {
  return {.model = {std::byte{0}, std::byte{7}},
          .predictions = {2, {0.25, 0.75}},
          .test_predictions = {2},
          .seconds = 1.5,
          .notices = {"one", ""},
          .rounds = 12,
          .was_cut_short = true};
}

bool is_sample(const std::optional<FoldResult>& found) {
  const auto parts = [](const FoldResult& r) {
    return std::tuple(r.model, r.predictions, r.test_predictions, r.seconds, r.notices, r.rounds,
                      r.was_cut_short);
  };
  return found && parts(*found) == parts(sample_fold());
}

TEST_CASE_FIXTURE(Folder,
                  "a cached fold is found by its key, a damaged one is not, and a newer one is left alone") {
  const FoldCache cache(path);
  CHECK_THROWS_AS(FoldCache{path}, FoldCache::InUse);
  cache.store("key", sample_fold());
  CHECK(is_sample(cache.load("key")));
  CHECK_FALSE(cache.load("other key"));
  const std::string file = fs::directory_iterator(path)->path().filename();
  const std::string sound = read(file);
  for (std::size_t at = 0; at < sound.size(); ++at) {
    write(file, sound.substr(0, at));
    CHECK_FALSE(cache.load("key"));
    write(file, std::string(sound).replace(at, 1, "~"));
    CHECK_FALSE(cache.load("key"));
  }
  write(file, "rt-fold 2\n");
  CHECK_REFUSED(cache.load("key"), "newer rt");
  write("mine.fold", "mine");
  fs::create_directories(path + "/.rt-saving-abcdef/new");
  cache.clear();
  CHECK_FALSE(fs::exists(path + "/.rt-saving-abcdef"));
  CHECK_FALSE(fs::exists(fs::path(path) / file));
  CHECK(read("mine.fold") == "mine");
}

// Never regenerate these samples: they stand for what users have stored.
TEST_CASE_FIXTURE(Folder, "a stack and a cached fold in format 1 still open") {
  fs::copy(RT_SOURCE_DIR "/tests/unit/learn/folds-v1", path);
  CHECK(is_sample(FoldCache(path).load("key")));
  const table::Table rows = table::parse_csv("x,colour,rare\n1,blue,0\n9,red,0\n");
  const Answers answers = Predictor(RT_SOURCE_DIR "/tests/unit/learn/stack-v1").predict(rows.view());
  CHECK(answers.labels == std::vector<std::string>{"no", "yes"});
  CHECK(answers.predictions.row(1)[1] == doctest::Approx(0.655713).epsilon(1e-5));
}

}  // namespace
}  // namespace rt::learn::test
