#include "journal/journal.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "sample.hpp"
#include "support/sandbox.hpp"

namespace rt::journal {
namespace {

using doctest::Contains;

const control::Changes everything{sample::cluster, sample::node, sample::library, sample::job, sample::name};

void check_holds_sample(const Journal& journal) {
  control::Stored expected;
  control::apply(expected, everything);
  const control::Stored stored = journal.load();
  CHECK(stored.cluster == sample::cluster);
  CHECK((stored.nodes == expected.nodes));
  CHECK((stored.jobs == expected.jobs));
  CHECK((stored.names == expected.names));
  CHECK(journal.library(sample::library.hash) == sample::library.bytes);
}

struct Folder : test::TemporaryFolder {
  Journal open() const { return Journal::on_disk(path("journal")); }

  /// A copy of an open journal is what a crash would leave.
  void copy_from(const std::string& folder) const { std::filesystem::copy(folder, path("journal")); }

  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> contents;
    for (const std::string& name : test::list_folder(path("journal")))
      contents[name] = read_file(path("journal/" + name));
    return contents;
  }
};

TEST_CASE_FIXTURE(Folder, "a new journal is empty, and says which format it has") {
  const Journal journal = open();
  CHECK(journal.load().cluster == control::ClusterRecord{});
  CHECK(journal.load().jobs.empty());
  CHECK_FALSE(journal.library("feed"));
  CHECK(read_file(path("journal/FORMAT")) == "1\n");
}

TEST_CASE_FIXTURE(Folder, "what was committed survives a restart") {
  open().commit(everything);
  check_holds_sample(open());
  check_holds_sample(open());
}

TEST_CASE_FIXTURE(Folder, "what was committed survives without a clean close") {
  Journal journal = open();
  journal.commit(everything);
  const Folder crashed;
  crashed.copy_from(path("journal"));
  check_holds_sample(crashed.open());
}

TEST_CASE_FIXTURE(Folder, "what was erased stays erased, and nothing else goes") {
  const std::string large(8 << 20, 'x');
  open().commit(everything);
  open().commit({control::JobRecord{.id = JobId{10}}, control::PutLibrary{"large", large}});
  open().commit({control::EraseJob{sample::job.id}, control::EraseLibrary{sample::library.hash},
                 control::EraseNode{sample::node.owner.node}, control::EraseName{sample::name.name}});
  const Journal journal = open();
  CHECK((journal.load() ==
         control::Stored{.cluster = sample::cluster, .jobs = {{JobId{10}, {.id = JobId{10}}}}}));
  CHECK_FALSE(journal.library(sample::library.hash));
  CHECK((journal.library("large") == large));
}

TEST_CASE_FIXTURE(Folder, "a stored journal of format 1 is still read") {
  copy_from(RT_SOURCE_DIR "/tests/unit/journal/format-1");
  check_holds_sample(open());
}

TEST_CASE_FIXTURE(Folder, "a journal of a newer format is refused and left untouched") {
  open().commit(everything);
  write("journal/FORMAT", "2\n");
  const auto before = files();
  CHECK_THROWS_WITH(open(), Contains("has format 2"));
  CHECK((files() == before));
}

TEST_CASE_FIXTURE(Folder, "a damaged journal is refused, and not replaced by an empty one") {
  open().commit(everything);
  write("journal/CURRENT", "nonsense");
  CHECK_THROWS_WITH(open(), Contains("cannot open the journal in"));
}

TEST_CASE("a journal in memory works like one on disk") {
  Journal journal = Journal::in_memory();
  journal.commit(everything);
  check_holds_sample(journal);
}

}  // namespace
}  // namespace rt::journal
