#include "helpers.hpp"

namespace rt::learn::test {
namespace {

const std::string format_1 = R"(rt-schema 1
label y
problem binary
class no
class yes
weight w
column on
column a\nb
column ok
column w
column y
missing -999
read-date on
read-date-order dmy
read-verbatim a\nb
read-boolean ok
read-number w
read-boolean y
timestamp-feature on
day-feature on
weekday-feature on
category-feature a\nb
category C:\\
category NA
boolean-feature ok
checksum ea877ba59bdc2759
)";

TEST_CASE("a schema is stored in format 1, and comes back the same") {
  const table::Table table = table::parse_csv(
      "on,\"a\nb\",ok,w,y\n30/01/2024,C:\\,T,1,no\n31/01/2024,NA,F,2,yes\n31/01/2024,NA,F,1,no\n",
      {.text = {"a\nb"}, .missing = {"-999"}});
  const Schema schema = make_dataset(table.view(), {.label = "y", .weight = "w"}).schema;
  CHECK(save_schema(schema) == format_1);
  CHECK(load_schema(format_1, "sample") == schema);
}

TEST_CASE("a stored schema that is cut short, changed or newer is refused") {
  for (std::size_t at = 0; at < format_1.size(); ++at) {
    std::string changed = format_1;
    changed[at] ^= 1;
    CHECK_THROWS_AS(load_schema(changed, "sample"), Error);
    CHECK_REFUSED(load_schema(format_1.substr(0, at), "sample"), "sample is damaged");
  }
  CHECK_REFUSED(load_schema("rt-schema 2\n", "sample"), "use a newer rt");
  Schema odd = load_schema(format_1, "sample");
  odd.classes.pop_back();
  CHECK_REFUSED(load_schema(save_schema(odd), "sample"), "damaged");
}

}  // namespace
}  // namespace rt::learn::test
