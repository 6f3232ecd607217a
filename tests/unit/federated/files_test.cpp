// Reading data, splitting it into clients, and checkpoints.
#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <set>

#include "checkpoint.hpp"
#include "support/sandbox.hpp"

namespace rt::federated {
namespace {

using test::TemporaryFolder;
using Floats = std::vector<float>;
using Labels = std::vector<int32_t>;
using Owners = std::vector<uint32_t>;

void check_refusal(const std::function<void()>& work, const std::string& words) {
  std::string said;
  try {
    work();
  } catch (const std::exception& error) {
    said = error.what();
  }
  CHECK_MESSAGE(test::contains(said, words), said, "\nexpected: ", words);
}

TEST_CASE_FIXTURE(TemporaryFolder,
                  "LEAF's JSON and FLUTE's read alike, in any order and with a byte order mark") {
  for (
      const char* text :
      {R"({"users": ["a", "b"], "num_samples": [2, 1], "user_data": {"a": {"x": [[1, 2], [3, 4]], "y": [0, 2]}, "b": {"y": [1], "x": [[5, 6]]}}})",
       "\xef\xbb\xbf"
       R"({"user_data": {"b": [[5, 6]], "a": [[1, 2], [3, 4]]}, "user_data_label": {"a": [0, 2], "b": [1.0]}})"}) {
    const Data data = load({.train = write("users.json", text), .holdout = 0});
    CHECK(data.train.numbers == Floats{1, 2, 3, 4, 5, 6});
    CHECK(data.train.labels == Labels{0, 2, 1});
    CHECK(data.train.owners == Owners{0, 0, 1});
    CHECK(data.classes == 3);
  }
}

TEST_CASE_FIXTURE(TemporaryFolder, "labels such as years are names, and not the numbers of classes") {
  const Data data =
      load({.train = write("users.json", R"({"user_data": {"a": {"x": [1, 2], "y": [2020, 2019]}}})"),
            .holdout = 0});
  CHECK(data.train.labels == Labels{1, 0});
  CHECK(data.class_names == std::vector<std::string>{"2019", "2020"});
}

TEST_CASE_FIXTURE(TemporaryFolder, "a broken file is refused by its name") {
  for (const std::string& text : {std::string(), std::string("[]"), std::string(100'000, '['),
                                  std::string(R"({"user_data": {"a": {"x": [[1, 2)"),
                                  std::string(R"({"user_data": {"a": {"x": [[1, 2], [3]], "y": [0, 1]}}})"),
                                  std::string(R"({"user_data": {"a": {"x": [[1], [3]], "y": [0]}}})")})
    check_refusal([&] { load({.train = write("bad.json", text)}); }, "cannot read " + path("bad.json"));
  check_refusal([&] { load({.train = path("absent.csv")}); }, "No such file");
}

TEST_CASE_FIXTURE(TemporaryFolder, "text becomes its tokens' numbers, padded") {
  const std::string text = write("text.json", R"({"user_data": {"a": {"x": ["The cat, sat", "dog cat"]}}})");
  for (const char* words : {"the\r\ncat\r\nsat\r\n", R"({"vocab": ["the", "cat", "sat"]})"}) {
    const Data data =
        load({.train = text, .vocabulary = write("vocabulary", words), .max_tokens = 3, .holdout = 0});
    CHECK(data.train.numbers == Floats{2, 3, 4, 1, 3, 0});
    CHECK(data.vocabulary == 5);
  }
}

TEST_CASE_FIXTURE(TemporaryFolder, "IDX images are read with their labels, unless they are cut short") {
  using namespace std::string_literals;
  const std::string images = "\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x02\x01\x02\x03\x04"s;
  write("train-labels-idx1-ubyte", "\0\0\x08\x01\0\0\0\x02\x01\0"s);
  write("train-images-idx3-ubyte", images);
  const Sources sources{.train = path(), .split = {.clients = 2}, .holdout = 0};
  const Data data = load(sources);
  CHECK(data.train.bytes == std::vector<uint8_t>{1, 2, 3, 4});
  CHECK(data.train.shape == std::vector<int64_t>{1, 2});
  CHECK(data.train.labels == Labels{1, 0});
  write("train-images-idx3-ubyte", images.substr(0, images.size() - 1));
  check_refusal([&] { load(sources); }, "train-images-idx3-ubyte");
}

TEST_CASE_FIXTURE(TemporaryFolder, "a CSV file is split by a column, which is no feature") {
  std::string text = "site,dose,outcome\n";
  for (int row = 0; row < 60; ++row)
    text += "s" + std::to_string(row % 3) + "," + std::to_string(row * 1.5) +
            (row % 2 == 0 ? ",well\n" : ",ill\n");
  const Data data = load({.train = write("rows.csv", text), .split = {.column = "site"}});
  CHECK(data.train.width() == 1);
  CHECK(std::set(data.train.owners.begin(), data.train.owners.end()).size() == 3);
  CHECK(data.class_names == std::vector<std::string>{"ill", "well"});
  CHECK(data.test.size() == 6);
  check_refusal([&] { load({.train = path("rows.csv"), .split = {.column = "sight"}}); }, "sight");
}

TEST_CASE("an even split gives equal shares, and a Dirichlet split few classes, with nobody left out") {
  Rows rows{.shape = {1}, .numbers = Floats(5000)};
  for (int row = 0; row < 5000; ++row) rows.labels.push_back(row % 10);
  const auto classes_a_client = [&](std::optional<double> alpha) {
    split(rows, {.clients = 50, .alpha = alpha});
    std::map<uint32_t, std::set<int32_t>> classes;
    for (size_t row = 0; row < 5000; ++row) classes[rows.owners[row]].insert(rows.labels[row]);
    CHECK(classes.size() == 50);
    double mean = 0;
    for (const auto& [client, own] : classes) mean += static_cast<double>(own.size()) / 50;
    return mean;
  };
  CHECK(classes_a_client(0.05) < 4);
  CHECK(classes_a_client(std::nullopt) > 9.9);
  CHECK(std::ranges::count(rows.owners, 7) == 100);
  check_refusal([&] { split(rows, {.clients = 5001}); }, "5001");
}

TEST_CASE("LEAF's own synthetic file is read" *
          doctest::skip(!std::filesystem::exists(RT_SOURCE_DIR "/../shared/data/federated"))) {
  const Data data =
      load({.train = RT_SOURCE_DIR "/../shared/data/federated/leaf-synthetic.json", .holdout = 0});
  CHECK(std::ranges::max(data.train.owners) == 29);
  CHECK(std::ranges::count(data.train.owners, 15) == 662);
}

TEST_CASE_FIXTURE(
    TemporaryFolder,
    "a checkpoint that is damaged or newer is refused and left, and another run's is set aside") {
  const std::string sound = to_bytes({"this", {.round = 3, .weights = {1, 2}}});
  const Folder folder(path());
  const auto open = [&](const char* identity, std::optional<bool> resume) {
    return folder.open(identity, 10, resume, [](const std::string&) {});
  };
  const std::string newer = R"({"format":2)" + sound.substr(sound.find(','));
  for (const auto& [bytes, words] :
       {std::pair(sound.substr(0, sound.size() - 1), "damaged"), {newer, "newer release"}}) {
    write("checkpoint", bytes);
    check_refusal([&] { open("this", {}); }, words);
    CHECK(read_file(path("checkpoint")) == bytes);
  }
  write("checkpoint", sound);
  CHECK(open("this", {}).state.weights == Floats{1, 2});
  check_refusal([&] { open("other", true); }, "other settings");
  check_refusal([&] { folder.open("this", 2, {}, {}); }, "3 rounds of this simulation already");
  for (const std::string aside : {"earlier-1", "earlier-2"}) {
    write("checkpoint", sound);
    write("model.pt", aside);
    CHECK(open("other", {}).state.round == 0);
    CHECK(read_file(path(aside + "/checkpoint")) == sound);
    CHECK(read_file(path(aside + "/model.pt")) == aside);
  }
  CHECK(test::list_folder(path()) == test::Words{"earlier-1", "earlier-2"});
  check_refusal([&] { const Folder second(path()); }, "another simulation");
}

}  // namespace
}  // namespace rt::federated
