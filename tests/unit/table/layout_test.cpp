// Encodings, delimiters, quotes, and the lines around a table.
#include "helpers.hpp"

namespace rt::table::test {
namespace {

using doctest::Contains;

const char* const clean = "name='Zoë'|'Bob'|'Zoë' price=1.5|20|-3";

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST_CASE("delimiters, line ends, quotes and padding make no difference and cause no notice") {
  for (const char* file : {
           "name,price\nZoë,1.5\nBob,20\nZoë,-3\n",
           "name;price\r\nZoë;1,5\r\nBob;20\r\nZoë;-3",
           "name\tprice\rZoë\t1.5\rBob\t20\rZoë\t-3\r",
           "name|price\nZoë|1.5\r\nBob|20\rZoë|-3\n\n\n",
           "\uFEFF\"name\",\"price\"\n\"Zoë\",\"1.5\"\n\"Bob\",\"20\"\n\"Zoë\",\"-3\"\n",
           "name , price\n Zoë, 1.5\n  \n \"Bob\" , +20\n\nZoe\u0308\u00A0, -3e0 \n",
           "name,price,\nZoë,1.5,\nBob,20,\nZoë,-3,\n,,\n,,\n",
       }) {
    INFO(std::string(file));
    CHECK(read(file) == clean);
    CHECK(notices(file) == "");
  }
}

TEST_CASE("UTF-16 is read in either byte order, with or without its mark") {
  for (bool big_endian : {false, true}) {
    const std::string file = utf16(u"\uFEFFname\tprice\r\nZoë\t1.5\r\nBob\t20\r\nZoë\t-3\r\n", big_endian);
    CHECK(read(file) == clean);
    CHECK(read(file.substr(2)) == clean);
    CHECK(read(utf16(u"\uFEFFa,b\n😀,1\n", big_endian)) == "a='😀' b=1");
    CHECK_REFUSED(read(file + "x"), "broken UTF-16");
  }
}

TEST_CASE("bytes that are not UTF-8 are read as Windows-1252, with a notice") {
  const char* const file = "name,price\nZo\xEB,1.5\nBob,20\nZoë,-3\n";
  CHECK(read(file) == clean);
  CHECK(notices(file) == Contains("Windows-1252"));
  CHECK(read("a,b\n\x80 \x93x\x94,1\n") == "a='€ “x”' b=1");
}

TEST_CASE("titles, units, totals and footnotes are left out, with a notice") {
  const std::string header = "name,price\n";
  const std::string rows = "Zoë,1.5\nBob,20\nZoë,-3\n";
  const std::string table = header + rows;
  for (const std::string& file : {
           "Price list\n\n" + table,
           "Price list,\n,\n" + table,
           "# exported, by, hand\n" + table,
           "sep=,\n" + table,
           "```csv\n" + table + "```\n",
           std::string("name,price\n,EUR\n").append(rows),
           std::string("name,price\n,-\n").append(rows),
           table + "Total,18.5\n",
           table + ",\n*Estimated,\n,\n",
           table + "\nPrices as of May\nSource: the shop\n",
           "name,price\nZoë,1.5\n" + header + "Bob,20\nZoë,-3\n",
       }) {
    INFO(file);
    CHECK(read(file) == clean);
    CHECK(notices(file) == Contains("left out"));
  }
}

TEST_CASE("group names above a header and a title above a file without one are left out") {
  CHECK(read("Who,,What\nname,city,n\nAl,Rome,1\nBo,Rome,2\n") == "name='Al'|'Bo' city='Rome'|'Rome' n=1|2");
  CHECK(read("Report,,\na,1,5\na,2,7\n") == "c1='a'|'a' c2=1|2 c3=5|7");
}

TEST_CASE("rows that only resemble notes are kept") {
  CHECK(read("g,n\nMen,1\nTotal,3\nMen,2\nTotal,4\n") == "g='Men'|'Total'|'Men'|'Total' n=1|3|2|4");
  CHECK(read("name,n\nAnn Lee,1\nBo Yang,\n") == "name='Ann Lee'|'Bo Yang' n=1|_");
  CHECK(read("a,,\na,1,5\nb,2,7\n") == "c1='a'|'a'|'b' c2=_|1|2 c3=_|5|7");
  CHECK(read(",x,y\n0,a,1\n1,b,2\n") == "c1=0|1 x='a'|'b' y=1|2");
}

TEST_CASE("a file with no header has the columns c1 to cN") {
  CHECK(read("39,Private\n50,State\n") == "c1=39|50 c2='Private'|'State'");
  CHECK(notices("39,Private\n50,State\n") == Contains("--header"));
  CHECK(read("red,big\nred,small\nblue,big\n") == "c1='red'|'red'|'blue' c2='big'|'small'|'big'");
  CHECK(read("39,Private\n") == "c1=39 c2='Private'");
  CHECK_FALSE(parse_csv("1,2\n3,4\n").notices.empty());
}

TEST_CASE("a header of years is recognised, and the options overrule the guess") {
  CHECK(read("land,2001,2002,2003\nPeru,5,9,2\n") == "land='Peru' 2001=5 2002=9 2003=2");
  CHECK(read("1,2\n3,4\n", {.header = true}) == "1=3 2=4");
  CHECK(read("a,b\nc,d\n", {.header = false}) == "c1='a'|'c' c2='b'|'d'");
  CHECK(read("a b\n1  2\n", {.delimiter = ' '}) == "a=1 b=2");
}

TEST_CASE("repeated and empty names become distinct") {
  CHECK(read("a,a,,a_c2\n1,2,3,4\n") == "a=1 a_c2_=2 c3=3 a_c2=4");
  CHECK(notices("a,a\n1,2\n") == Contains("\"a_c2\""));
}

TEST_CASE("two delimiters that fit equally are reported") {
  CHECK(read("1,5;2\n3,5;4\n") == "c1=1.5|3.5 c2=2|4");
  CHECK(notices("1,5;2\n3,5;4\n") == Contains("--delimiter"));
}

TEST_CASE("quoted fields keep delimiters, line breaks and quotes") {
  CHECK(read("a,b\n\"x,\n\"\"y\"\"\",1\n5\" disk,2\n\"Big\" Al,3\n") ==
        "a='x,\n\"y\"'|'5\" disk'|'\"Big\" Al' b=1|2|3");
}

TEST_CASE("short rows are filled up and long ones refused, each with its line") {
  CHECK(read("a,b,c\n1,2,3\n4,5\n6,7,8,,\n") == "a=1|4|6 b=2|5|7 c=3|_|8");
  CHECK(notices("a,b,c\n1,2,3\n4,5\n") == Contains("line 3: filled up 1 short row"));
  CHECK_REFUSED(read("a,b\n\"x\ny\",2\nz,4\nz,5,6\n"), "line 5: 3 fields, but the table has 2 columns");
}

TEST_CASE("a quote that is not closed cannot swallow rows") {
  CHECK_REFUSED(read("a,b\n1,x\n2,\"y\n3,z\n"), "line 3, column 2");
  CHECK_REFUSED(read("a,b\n1,\"x\n2,\"y\"\n"), "line 2, column 2");
}

TEST_CASE("a file with no table in it is refused with the cause") {
  CHECK_REFUSED(read(""), "is empty");
  CHECK_REFUSED(read("\n ,\n"), "is empty");
  CHECK_REFUSED(read("a,b\n"), "no rows");
  CHECK_REFUSED(read("\x1F\x8B\x08"), "gzip");
  CHECK_REFUSED(read("PK\x03\x04"), "Excel");
  CHECK_REFUSED(read("\177ELF\2\1\1\3\4"), "not a text file");
  CHECK_REFUSED(read("a\n1\n", {.delimiter = '"'}), "--delimiter");
  CHECK_REFUSED(read("a\n1\n", {.decimal = ';'}), "--decimal");
}

TEST_CASE("rows with no values are kept on request, wherever they stand") {
  const CsvOptions keep{.missing = {"unknown"}, .keep_empty_rows = true};
  CHECK(read("x,c\n,\n5,EU\n,\n\n50,US\n,\n\n", keep) == "x=_|5|_|50|_ c=_|'EU'|_|'US'|_");
  CHECK(read(",\n5,1\n6,2\n", keep) == "c1=_|5|6 c2=_|1|2");
  CHECK(read("NA,,\n5,1,7\n6,2,9\n", keep) == "c1=_|5|6 c2=_|1|2 c3=_|7|9");
  CHECK(read("x,z\n-,-\n5,1\n6,2\nunknown,\n", keep) == "x=_|5|6|_ z=_|1|2|_");
  CHECK(read("x\n\"\"\n5\n\n6\n\"\"\n", keep) == "x=_|5|_|6|_");
  CHECK(read("x,c\n,\n", keep) == "x=_ c=_");
  CHECK(notices("x,c\n5,EU\n,\n", keep) == Contains("kept 1 row"));
}

}  // namespace
}  // namespace rt::table::test
