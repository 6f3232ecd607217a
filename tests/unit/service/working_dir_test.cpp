#include "service/working_dir.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/failure.hpp"
#include "support/sandbox.hpp"

namespace rt::service {
namespace {

using doctest::Contains;
using test::TemporaryFolder;
namespace fs = std::filesystem;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.rfind(from), from.size(), to);
}

TEST_CASE_FIXTURE(TemporaryFolder, "a folder comes back with its modes and links, and without .git") {
  ::chmod(write("in/bin/tool", std::string("a\0b", 3)).c_str(), 0751);
  write("in/.git/HEAD", "");
  write("in/.hidden", "");
  fs::create_directory(path("in/empty"));
  fs::create_symlink("bin/tool", path("in/link"));
  ::mkfifo(path("in/pipe").c_str(), 0600);
  const std::string archive = pack_folder(path("in"));
  unpack_folder(archive, path("out"));
  CHECK(test::list_folder(path("out")) == test::Words{".hidden", "bin", "empty", "link"});
  CHECK(read_file(path("out/link")) == std::string("a\0b", 3));
  CHECK(fs::status(path("out/bin/tool")).permissions() == fs::perms{0751});
  CHECK(pack_folder(path("out")) == archive);
}

TEST_CASE_FIXTURE(TemporaryFolder, "no archive writes outside its folder") {
  write("in/zz/file", "x");
  fs::create_symlink("..", path("in/up"));
  const std::string archive = pack_folder(path("in"));
  int attempt = 0;
  for (const char* name : {"../file", "up/file", "zz/..//", "zz/../f"}) {
    CHECK_THROWS_WITH(
        unpack_folder(replaced(archive, "zz/file", name), path("out" + std::to_string(++attempt))),
        Contains("damaged"));
  }
  CHECK_FALSE(fs::exists(path("file")));
}

TEST_CASE_FIXTURE(TemporaryFolder, "an archive that is cut short or of another version is refused") {
  write("in/file", "content");
  const std::string archive = pack_folder(path("in"));
  CHECK_THROWS_WITH(unpack_folder(archive.substr(0, archive.size() - 1), path("short")), Contains("damaged"));
  CHECK_THROWS_WITH(unpack_folder(replaced(archive, "rtdir01", "rtdir02"), path("new")),
                    Contains("this release"));
}

TEST_CASE_FIXTURE(TemporaryFolder,
                  "a folder that is missing or too large is refused, with the file at fault") {
  CHECK_THROWS_WITH(pack_folder(path("in")), Contains("cannot read the folder"));
  fs::resize_file(write("in/huge", ""), max_archive_bytes);
  CHECK_THROWS_WITH(pack_folder(path("in")), Contains("limit of 256 MiB at huge"));
}

}  // namespace
}  // namespace rt::service
