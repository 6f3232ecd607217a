#include "store.hpp"

#include <doctest/doctest.h>

#include <filesystem>

#include "service/scratch.hpp"

namespace rt::tuning {
namespace {

using doctest::Contains;

struct Stored {
  void write(const std::string& text) const { replace_file(file, text, 0600, Durable::no); }
  std::vector<Trial> open() const {
    Store store(space, options);
    return Engine(space, options, store.take_history(), nullptr).trials();
  }

  service::ScratchFolder folder;
  std::string file = folder.path() + "/study.jsonl";
  std::string sample = read_file(RT_SOURCE_DIR "/tests/unit/tuning/format-1/study.jsonl");
  Space space{log_real("lr", 0.001, 1), choice("act", {"relu", 1.5})};
  Options options{.metric = "loss", .mode = Mode::min, .trials = 5, .out = folder.path()};
};

TEST_CASE_FIXTURE(Stored, "a study of format 1 opens, also when a crash has cut its last line short") {
  write(sample + "{\"report\":2,\"ti");
  const std::vector<Trial> trials = open();
  REQUIRE(trials.size() == 2);
  CHECK(trials[0].score == 0.25);
  CHECK(trials[0].config == Config{{{"act", "relu"}, {"lr", 1.0}}});
  CHECK(trials[1].state == Trial::State::waiting);
  CHECK(read_file(file) == sample);
}

TEST_CASE_FIXTURE(Stored, "a newer, a damaged or another study is refused, and left as it is") {
  const auto refuses = [&](const std::string& text, const char* words) {
    write(text);
    CHECK_THROWS_WITH(open(), Contains(words));
    CHECK(read_file(file) == text);
  };
  refuses("{\"format\":2}\n", "newer release");
  refuses(sample + "{\"move\":7,\"state\":\"failed\"}\n", "line 8: there is no trial 7");
  options.mode = Mode::max;
  refuses(sample, "its `mode` is \"min\", and this one's is \"max\"");
}

TEST_CASE_FIXTURE(
    Stored, "a trial's checkpoint of a newer format is refused, and one that is cut short is passed over") {
  write(sample);
  const std::string checkpoint = folder.path() + "/checkpoints/2";
  std::filesystem::create_directory(folder.path() + "/checkpoints");
  replace_file(checkpoint, "{\"format\":2}\n", 0600, Durable::no);
  Store store(space, options);
  CHECK_THROWS_WITH(store.checkpoint(2), Contains("newer release"));
  replace_file(checkpoint, "{\"format\":1,\"time\":1,\"bytes\":9}\nabc", 0600, Durable::no);
  CHECK_FALSE(store.checkpoint(2).bytes);
}

TEST_CASE_FIXTURE(Stored, "one folder takes one study at a time") {
  const Store first(space, options);
  CHECK_THROWS_WITH(open(), Contains("running already"));
}

}  // namespace
}  // namespace rt::tuning
