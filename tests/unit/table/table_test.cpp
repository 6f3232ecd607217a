// The blob, its view, files and limits.
#include "helpers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>

namespace rt::table::test {
namespace {

std::string path_of(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

TEST_CASE("a blob reads the same at another address, in place") {
  Table original = parse_csv("a,b\n1,x\n2,y\n", {}, "sample.csv");
  const Table copy{.blob = original.blob};
  original = {};
  CHECK(show(copy) == "a=1|2 b='x'|'y'");
  CHECK(copy.view().source() == "sample.csv");
  const auto* cells = reinterpret_cast<const std::byte*>(copy.view().column(0).numbers().data());
  CHECK((cells > copy.blob.data() && cells < copy.blob.data() + copy.blob.size()));
}

TEST_CASE("bytes that are not a whole table are refused") {
  const Table table = parse_csv("a,b\n1,x\n");
  for (std::size_t size = 0; size < table.blob.size(); ++size) {
    CHECK_THROWS_AS(TableView(std::span(table.blob).first(size)), Error);
  }
  CHECK_THROWS_AS(TableView(std::span(table.blob).subspan(1)), Error);
  CHECK_THROWS_AS(table.view().column(2), Error);
}

TEST_CASE("a column is found despite its case, and a mistyped name gets the nearest") {
  const Table table = parse_csv("Age,income,x,X\n1,2,3,4\n");
  CHECK(table.view().index_of("age") == 0);
  CHECK(table.view().index_of("X") == 3);
  const Table worded = parse_csv("hours per-week,1.5\n1,2\n", {.header = true});
  CHECK(worded.view().find("Hours.per.week") == 0);
  CHECK_FALSE(worded.view().find("15").has_value());
  CHECK_FALSE(table.view().find("height").has_value());
  CHECK_REFUSED(table.view().index_of("incom"), "did you mean \"income\"?");
  const Table headless = parse_csv("1,2\n3,4\n");
  CHECK_REFUSED(headless.view().index_of("class"), "c1 to c2");
}

TEST_CASE("a pipe is read like a file") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], "a,b\n1,2\n", 8) == 8);
  close(ends[1]);
  CHECK(show(read_csv(path_of(ends[0]))) == "a=1 b=2");
  close(ends[0]);
}

TEST_CASE("a file that cannot be read is named with the cause") {
  CHECK_REFUSED(read_csv("no/such.csv"), "cannot read no/such.csv: No such file");
  CHECK_REFUSED(read_csv("."), "Is a directory");
}

TEST_CASE("input past a limit is refused before a table is built") {
  const int sparse = memfd_create("large", 0);
  REQUIRE(ftruncate(sparse, max_file_bytes + 1) == 0);
  CHECK_REFUSED(read_csv(path_of(sparse)), "limit of 4 GiB");
  close(sparse);

  CHECK_REFUSED(read("a" + std::string(max_columns, ',') + "\n", {.delimiter = ','}),
                "limit of 100000 columns");
  CHECK_REFUSED(read("a" + std::string(max_columns, ';') + "\n"), "limit of 100000 columns");
  std::string wide_and_long = "1" + std::string(9'999, ',') + "\n";
  for (int row = 0; row < 100'001; ++row) wide_and_long += "1,2\n";
  CHECK_REFUSED(read(wide_and_long, {.header = false}), "limit of 1000000000 cells");
}

TEST_CASE("a field is quoted only where it must be") {
  CHECK(quote_csv("<=50K") == "<=50K");
  CHECK(quote_csv("a,b") == "\"a,b\"");
  CHECK(quote_csv("a,b", ';') == "a,b");
  CHECK(quote_csv("5\"") == "\"5\"\"\"");
  CHECK(quote_csv(" a") == "\" a\"");
  CHECK(quote_csv("") == "\"\"");
}

}  // namespace
}  // namespace rt::table::test
