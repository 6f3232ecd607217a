#include "helpers.hpp"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace rt::learn::test {
namespace {

namespace fs = std::filesystem;

/// A model with awkward text in it, and a temporary folder to save it in.
struct Saving {
  std::string root = fs::temp_directory_path() / "rt-learn-XXXXXX";
  std::string folder;
  BaggedModel model{.learner = "Mine",
                    .schema = {.label = "the label",
                               .problem = Problem::binary,
                               .classes = {"no\\n", "yes\nor so"},
                               .features = {{"x"}, {"größe", FeatureType::category, {"a b", "\\", "\r"}}},
                               .columns = {"x", "größe", "the label"},
                               .reading = {.missing = {"-999", "no value"},
                                           .decimal = ',',
                                           .columns = {{.name = "x", .decimal = ','},
                                                       {"größe", table::ColumnType::text, true},
                                                       {"the label", table::ColumnType::text}}}},
                    .folds = {{"S1F1", {std::byte{0}, std::byte{255}}}, {"S1F2", {}}}};

  Saving() {
    REQUIRE(mkdtemp(root.data()) != nullptr);
    folder = root + "/model";
  }
  ~Saving() { fs::remove_all(root); }

  std::string read(const char* file) const {
    std::ifstream stream(fs::path(folder) / file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  void write(const char* file, const std::string& text) const {
    std::ofstream(fs::path(folder) / file) << text;
  }
  auto entries_in_root() const { return std::distance(fs::directory_iterator(root), {}); }
};

TEST_CASE_FIXTURE(Saving, "a saved model loads the same, and a second one replaces it whole") {
  save_model(model, folder + "/");
  CHECK(load_model(folder) == model);
  model.folds.pop_back();
  save_model(model, folder);
  CHECK(load_model(folder) == model);
  CHECK_FALSE(fs::exists(folder + "/fold-2.bin"));
  CHECK(entries_in_root() == 1);
  save_model(model, root + "/new/parents/model");
}

TEST_CASE_FIXTURE(Saving, "a save that fails halfway leaves the earlier model") {
  save_model(model, folder);
  BaggedModel large = model;
  large.folds[1].bytes.resize(1 << 20);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1 << 19, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  CHECK_REFUSED(save_model(large, folder), "File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(load_model(folder) == model);
  CHECK(entries_in_root() == 1);
}

TEST_CASE_FIXTURE(Saving, "saving never destroys files that are not a model's") {
  save_model(model, folder);
  write("notes.txt", "mine");
  CHECK_REFUSED(check_can_save(folder), "notes.txt");
  CHECK_REFUSED(save_model(model, folder), "notes.txt");
  CHECK_REFUSED(save_model(model, folder + "/notes.txt"), "is a file");
  CHECK_REFUSED(check_can_save(folder + "/notes.txt/model"), "Not a directory");
  CHECK(read("notes.txt") == "mine");
}

TEST_CASE_FIXTURE(Saving, "a model in a newer format is refused and left untouched") {
  fs::create_directory(folder);
  write("model.rt", "rt-model 2\nanything");
  CHECK_REFUSED(load_model(folder), "format 2");
  CHECK_REFUSED(save_model(model, folder), "format 2");
  CHECK(read("model.rt") == "rt-model 2\nanything");
}

TEST_CASE_FIXTURE(Saving, "any changed, cut or missing file is noticed") {
  CHECK_REFUSED(load_model(folder), "there is no model");
  save_model(model, folder);
  for (const char* file : {"model.rt", "fold-1.bin"}) {
    const std::string sound = read(file);
    for (std::size_t at = 0; at < sound.size(); ++at) {
      std::string changed = sound;
      changed[at] ^= 1;
      write(file, changed);
      CHECK_REFUSED(load_model(folder), file);
      write(file, sound.substr(0, at));
      CHECK_REFUSED(load_model(folder), file);
    }
    write(file, sound);
  }
  fs::remove(folder + "/fold-2.bin");
  CHECK_REFUSED(load_model(folder), "damaged: fold-2.bin");
}

// Never regenerate this sample: it stands for the models that users have stored.
TEST_CASE("a model stored in format 1 still predicts the same") {
  const BaggedModel model = load_model(RT_SOURCE_DIR "/tests/unit/learn/model-v1");
  CHECK(model.schema.reading.columns.at(0).decimal == '.');
  const Dataset data = encode(model.schema, "x,colour,rare\n1,blue,0\n9,red,0\n", Labels::ignored);
  const Predictions predictions = predict(LightGbm{}, model, data.view());
  CHECK(label_text(model.schema, predictions.row(0)) == "no");
  CHECK(label_text(model.schema, predictions.row(1)) == "yes");
  CHECK(predictions.row(1)[1] == doctest::Approx(0.6914976465785598).epsilon(1e-6));
}

}  // namespace
}  // namespace rt::learn::test
