// Compressed files, and tables in several files.
#include "helpers.hpp"
#include "support/sandbox.hpp"

namespace rt::table::test {
namespace {

using doctest::Contains;

struct Folder : rt::test::TemporaryFolder {
  /// As the gzip program packs it.
  std::string gzipped(std::string_view text) const {
    return rt::test::run({"gzip", "-c", write("plain", text)}).out;
  }
};

TEST_CASE_FIXTURE(Folder, "a gzipped file reads like the plain one, in one stream or several") {
  std::string file = "a;b\n";
  for (int row = 0; row < 50'000; ++row) file.append(std::to_string(row)).append(",5;Zo\xEB\n");
  CHECK(read(gzipped(file)) == read(file));
  CHECK(read(gzipped("a,b\n1,") + gzipped("2\n") + std::string(9, '\0')) == "a=1 b=2");
}

TEST_CASE_FIXTURE(Folder, "a gzipped file that is cut short or damaged is refused") {
  std::string packed = gzipped("a,b\n1,2\n3,4\n");
  for (std::size_t size = 2; size < packed.size(); ++size)
    CHECK_REFUSED(read(packed.substr(0, size)), "cut short");
  CHECK_REFUSED(read(packed + "5,6\n"), "damaged");
  packed[packed.size() - 5] ^= 1;
  CHECK_REFUSED(read(packed), "damaged");
}

TEST_CASE_FIXTURE(Folder,
                  "parts are one table, whatever the order of their columns and however each was saved") {
  write("p0.csv", "");
  write("p1.csv", "n,city\n1,Rome\n");
  write("p2.csv", gzipped("Cities\nCity;n;\nOslo;2;\nRome;3;\n"));
  write("p3.csv", "4,Bern");
  write("p4.csv", "n,city\n");
  CHECK(show(read_csv(path("p*.csv"))) == "n=1|2|3|4 city='Rome'|'Oslo'|'Rome'|'Bern'");
  const std::vector paths{path("p1.csv"), path("p[3-4].csv")};
  CHECK(show(read_csv_parts(paths)) == "n=1|4 city='Rome'|'Bern'");
  CHECK(show(read_csv(write("[a].csv", "a\n1\n"))) == "a=1");
  CHECK_REFUSED(read_csv(path("q*.csv")), "no file matches");
}

TEST_CASE_FIXTURE(Folder, "a column is judged over all parts, and a notice names the part and its line") {
  write("p1.csv", "doors,n\n2.0,1\n4,1\n");
  write("p2.csv", "doors,n\n4,1\nmore,1\n");
  const Table table = read_csv(path("p?.csv"));
  CHECK(show(table) == "doors='2.0'|'4'|'4'|'more' n=1|1|1|1");
  CHECK(doctest::String(table.notices.at(0).c_str()) == Contains("p2.csv, line 3, column \"doors\""));
}

TEST_CASE_FIXTURE(Folder, "a part with other columns is refused by name") {
  write("p1.csv", "a,b,c\n1,2,3\n");
  const auto with = [&](std::string_view second) {
    write("p2.csv", second);
    return read_csv(path("p?.csv"));
  };
  CHECK_REFUSED(with("a,b\n1,2\n"), "p2.csv has no column \"c\", unlike");
  CHECK_REFUSED(with("x,y,z\n1,2,3\n"), "p2.csv has no column \"a\"");
  CHECK_REFUSED(with("a,b,c,d\n1,2,3,4\n"), "p2.csv has more columns");
  CHECK_REFUSED(with("1,2,3,4\n"), "p2.csv, line 1: 4 fields");
}

}  // namespace
}  // namespace rt::table::test
