// Dates and booleans.
#include "helpers.hpp"

namespace rt::table::test {
namespace {

using doctest::Contains;

/// A file whose first column has these cells.
std::string file_of(std::initializer_list<std::string_view> cells) {
  std::string file = "v\tn\n";
  for (std::string_view cell : cells) file.append(cell).append("\t1\n");
  return file;
}

/// The first column's type and cells.
std::string first_column(const std::string& file, const CsvOptions& options = {}) {
  const Table table = parse_csv(file, options);
  const Column column = table.view().column(0);
  std::string text(to_string(column.type()));
  for (std::size_t row = 0; row < table.view().rows(); ++row) text.append("|").append(column.text(row));
  return text;
}

TEST_CASE("a day reads the same in each of its usual spellings, with no notice") {
  for (const char* day :
       {"2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/2024", "31.1.2024", "31-01-2024",
        "1/31/24", "31 Jan 2024", "31-JAN-24", "January 31, 2024", "Jan. 31st 2024", "Wed, 31 Jan 2024",
        "2024-Jan-31", "2024年1月31日", "2024-01-31T00:00:00Z"}) {
    INFO(std::string(day));
    CHECK(first_column(file_of({day})) == "date|2024-01-31");
    CHECK(notices(file_of({day})) == "");
  }
  CHECK(first_column(file_of({"2024-03", "Sept 1969", "", "12/2024"})) ==
        "date|2024-03-01|1969-09-01||2024-12-01");
}

TEST_CASE("a time is counted in seconds since 1970, and a zone moves it to UTC") {
  for (const char* time : {"2024-01-31 14:05", "2024-01-31T14:05:00.000", "1/31/2024 2:05 PM",
                           "31.01.2024, 14:05:00", "2024-01-31T15:05:00+01:00", "2024-01-31 08:35:00 -0530",
                           "2024-02-01 00:05+10", "Wed, 31 Jan 2024 14:05:00 GMT"}) {
    INFO(std::string(time));
    const Table table = parse_csv(file_of({time}));
    REQUIRE(table.view().column(0).type() == ColumnType::date);
    CHECK(table.view().column(0).numbers()[0] == 1'706'709'900);
  }
  CHECK(first_column(file_of({"1969-12-31 12:00:01.5 AM"})) == "date|1969-12-31 00:00:01.500");
}

TEST_CASE("an ISO time with any character changed reads as it does with a zone of UTC") {
  const std::string time = "2024-02-28 23:59:59";
  for (std::size_t at = 0; at < time.size(); ++at) {
    for (const char other : std::string_view("0123456789:/-Tx")) {
      std::string changed = time;
      changed[at] = other;
      INFO(changed);
      const std::string plain = first_column(file_of({changed}));
      const std::string zoned = first_column(file_of({changed + "Z"}));
      CHECK(zoned == (plain.starts_with("date") ? plain : plain + "Z"));
    }
  }
}

TEST_CASE("what only resembles a date stays text") {
  for (const char* cell :
       {"1.2.10", "2023-02-29", "555-12-3456", "10-20", "May", "10:30", "1/2-2024", "2024-01-31 x"})
    CHECK(first_column(file_of({cell})) == std::string("text|") + cell);
}

TEST_CASE("one day past the twelfth settles the order of its column and of later ones") {
  const char* const file = "a,b\n01/02/2024,03/04/2024\n13/02/2024,05/04/2024\n";
  CHECK(read(file) == "a=2024-02-01|2024-02-13 b=2024-04-03|2024-04-05");
  CHECK(notices(file) == "");
}

TEST_CASE("an order that stays open is reported with its line, column and flag, which settles it") {
  const std::string file = file_of({"01/01/2024", "01/02/2024"});
  CHECK(first_column(file) == "date|2024-01-01|2024-01-02");
  CHECK(notices(file) == Contains("line 3, column \"v\": \"01/02/2024\" is read as 2024-01-02; pass "
                                  "--date-order dmy if it is 2024-02-01"));
  CHECK(first_column(file, {.date_order = DateOrder::dmy}) == "date|2024-01-01|2024-02-01");
  CHECK(notices(file, {.date_order = DateOrder::dmy}) == "");
  CHECK(notices(file_of({"24-01-31"})) == Contains("--date-order ymd"));
  CHECK(first_column(file_of({"24-01-31"}), {.date_order = DateOrder::ymd}) == "date|2024-01-31");
  CHECK(notices(file_of({"31/01/2024"}), {.date_order = DateOrder::mdy}) == Contains("check --date-order"));
  CHECK_REFUSED(parse_date_order("dym"), "dmy, mdy or ymd");
}

TEST_CASE("an earlier table's order holds until the dates contradict it") {
  const Table earlier = parse_csv(file_of({"31/01/2024"}));
  const CsvOptions alike{.like = earlier.view().reading()};
  CHECK(first_column(file_of({"01/02/2024"}), alike) == "date|2024-02-01");
  CHECK(notices(file_of({"01/02/2024"}), alike) == "");
  CHECK(first_column(file_of({"01/02/2024", "01/31/2024"}), alike) == "date|2024-01-02|2024-01-31");
}

TEST_CASE("a stray word among many dates is missing, and among few makes the column text") {
  std::string file = file_of({});
  for (int day = 10; day < 30; ++day) file.append("2024-01-").append(std::to_string(day)).append("\t1\n");
  file += "soon\t1\n";
  CHECK(first_column(file).ends_with("|2024-01-29|"));
  CHECK(notices(file) == Contains("line 22, column \"v\": \"soon\" is not a date; 1 such cell"));
  CHECK(notices(file_of({"2024-01-10", "2024-01-11", "soon"})) == Contains("read as text"));
}

TEST_CASE("numbers are dates in a column that is named so, with a notice") {
  const char* const file = "order date,DueDate,update,date_id\n45322,20240131,45322,7\n";
  CHECK(read(file) == "order date=2024-01-31 DueDate=2024-01-31 update=45322 date_id=7");
  CHECK(notices(file) == Contains("45322 is read as 2024-01-31"));
  const Table earlier = parse_csv("date\n7\n");
  CHECK(read("date\n45322\n", {.like = earlier.view().reading()}) == "date=45322");
}

TEST_CASE("a date starts a row above dates, and is a name above numbers") {
  CHECK(read("2024-01-31,a\n2024-02-01,b\n") == "c1=2024-01-31|2024-02-01 c2='a'|'b'");
  CHECK(read("land,1/22/20,1/23/20\nPeru,5,9\n") == "land='Peru' 1/22/20=5 1/23/20=9");
}

TEST_CASE("words for true and false are one boolean, under their first spelling") {
  CHECK(first_column(file_of({"TRUE", "false", "NA", "True", "0"})) == "boolean|TRUE|false||TRUE|false");
  CHECK(first_column(file_of({"N", "Y", "yes"})) == "boolean|N|Y|Y");
  const Table table = parse_csv(file_of({"ja", "nein"}));
  CHECK(table.view().column(0).numbers()[0] == 1);
  CHECK(first_column(file_of({"T", "F", "N"})) == "text|T|F|N");
  CHECK(first_column(file_of({"yes", "no", "maybe"})) == "text|yes|no|maybe");
  CHECK(first_column(file_of({"yes", "no"}), {.text = {"v"}}) == "text|yes|no");
}

}  // namespace
}  // namespace rt::table::test
