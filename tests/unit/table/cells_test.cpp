// What cells mean, and which type a column gets.
#include "helpers.hpp"

namespace rt::table::test {
namespace {

using doctest::Contains;

TEST_CASE("the usual spellings of a missing value are missing, and are reported") {
  const char* const file = "n,t\n1,x\nNA,?\n***,\n#DIV/0!,NULL\nNone,None\n2,-\n";
  CHECK(read(file) == "n=1|_|_|_|_|2 t='x'|_|_|_|'None'|'-'");
  CHECK(notices(file) == Contains("read as missing: \"NA\", \"***\""));
  CHECK(read("n,m\n***,1\n2,2\n") == "n=_|2 m=1|2");
}

TEST_CASE("options add spellings of missing and keep a column as written") {
  CHECK(read("n,t\n-999,gone\n2,x\n", {.missing = {"-999", "gone"}}) == "n=_|2 t=_|'x'");
  CHECK(read("land,n\nNA,1.0\nDE,2\n", {.text = {"land", "N"}}) == "land='NA'|'DE' n='1.0'|'2'");
  CHECK_REFUSED(read("land,n\nNA,1\n", {.text = {"lnad"}}), "did you mean \"land\"");
}

TEST_CASE("numbers are read as people write them") {
  CHECK(read("a;b\n1.234,5;x\n12.000;y\n") == "a=1234.5|12000 b='x'|'y'");
  CHECK(read("a\tb\n1,234.5\t1\u00A0234\n$7\t1'000\n") == "a=1234.5|7 b=1234|1000");
  CHECK(read("a,b\n(5),\u22122\n7-,１２\n") == "a=-5|-7 b=-2|12");
  CHECK(read("a,b\n5 kg,10%\n7 kg,2.5%\n") == "a=5|7 b=10|2.5");
  CHECK(notices("a,b\n5 kg,1\n") == Contains("line 2, column \"a\": \"5 kg\" is read as 5"));
}

TEST_CASE("text that only resembles numbers stays text") {
  CHECK(read("a,b,c,n\n11th,5 kg,1.2.3,1\n9th,7 lb,1.2.4,2\n") ==
        "a='11th'|'9th' b='5 kg'|'7 lb' c='1.2.3'|'1.2.4' n=1|2");
  CHECK(read("zip,n\n10001,1\n08123,2\n") == "zip='10001'|'08123' n=1|2");
}

TEST_CASE("a mark that could set off decimals or thousands is reported, and an option settles it") {
  const char* const file = "a\tb\n1,234\t1\n";
  CHECK(read(file) == "a=1234 b=1");
  CHECK(notices(file) == Contains("--decimal ,"));
  CHECK(read(file, {.decimal = ','}) == "a=1.234 b=1");
  CHECK(notices(file, {.decimal = ','}) == "");
  CHECK(notices("a;b\n1.234;1\n") == Contains("--decimal ,"));
  CHECK(notices("a;b\n5;7\n1;1.234\n") == Contains("line 3, column \"b\": the mark in \"1.234\""));
}

TEST_CASE("among semicolons, points that only the larger numbers have set off thousands") {
  std::string file = "a;b\n";
  for (int row = 0; row < 20; ++row) file += "1.250;1\n";
  CHECK(read(file).starts_with("a=1.25|"));
  CHECK(read(file + "980;1\n").starts_with("a=1250|"));
}

TEST_CASE("one stray word is missing even in a short column of few values") {
  CHECK(read("n\n1\n2\n1\n2\n1\noops\n2\n1\n2\n1\n2\n") == "n=1|2|1|2|1|_|2|1|2|1|2");
}

TEST_CASE("a stray word among many numbers is missing, with its line and column") {
  std::string file = "n,m\n";
  for (int row = 0; row < 600; ++row) file.append(row == 550 ? "oops" : std::to_string(row)).append(",1\n");
  const Table table = parse_csv(file);
  const Column column = table.view().column(0);
  REQUIRE(column.type() == ColumnType::number);
  CHECK(column.numbers()[549] == 549);
  CHECK(column.is_missing(550));
  CHECK(notices(file) == Contains("line 552, column \"n\": \"oops\" is not a number"));
}

TEST_CASE("a word among a few numbers makes the column text, and earlier cells keep their spelling") {
  const char* const file = "doors,n\n2.0,1\n4,1\n4,1\nmore,1\n";
  CHECK(read(file) == "doors='2.0'|'4'|'4'|'more' n=1|1|1|1");
  CHECK(notices(file) == Contains("--missing"));
}

TEST_CASE("digits that a double cannot hold and values that differ only in case are reported") {
  CHECK(notices("id,n\n9007199254740993,1\n") == Contains("is rounded"));
  CHECK(notices("city,n\nRome,1\nrome,2\n") == Contains("kept as different values"));
}

}  // namespace
}  // namespace rt::table::test
