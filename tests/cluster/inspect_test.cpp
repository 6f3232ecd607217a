#include <doctest/doctest.h>

#include "support/sandbox.hpp"

namespace rt::test {
namespace {

const char* const sales =
    "day;price;shop;sold\n01.02.2024;1.234,5;Rome;yes\n02.02.2024;;Rome;no\n03.02.2024;7;Rome;yes\n";

TEST_CASE_FIXTURE(Sandbox, "rt inspect prints what each column is taken for, and its guesses as notes") {
  write("sales.csv", sales);
  const Result result = rt({"inspect", "sales.csv", "--label", "sold"});
  CHECK(result.out ==
        "COLUMN  TYPE     USE               MISSING  VALUES\n"
        "day     date     feature           0        2024-02-01 to 2024-02-03\n"
        "price   number   feature           1        7 to 1234.5\n"
        "shop    text     none (one value)  0        \"Rome\"\n"
        "sold    boolean  label             0        \"yes\", \"no\"\n"
        "3 rows, binary\n");
  CHECK(contains(result.err, "note: sales.csv, line 2, column \"day\""));
  const Json settled = json({"inspect", "sales.csv", "--date-order", "mdy"});
  CHECK(settled["columns"].items().at(0)["values"].text() == "2024-01-02 to 2024-03-02");
  CHECK(settled["columns"].items().at(1)["mean"].number() == 620.75);
}

TEST_CASE_FIXTURE(Sandbox, "rt inspect reads parts, a pattern, and gzip on standard input") {
  write("a.csv", sales);
  write("b.csv", sales);
  CHECK(json({"inspect", "a.csv", "b.csv"})["rows"].integer() == 6);
  CHECK(json({"inspect", "?.csv"})["rows"].integer() == 6);
  const Result piped = run({"sh", "-c", "gzip <a.csv | \"$0\" inspect -", rt_program()}, options());
  CHECK(piped.out == rt({"inspect", "a.csv"}).out);
  CHECK(contains(piped.err, "note: standard input, line 2"));
}

TEST_CASE_FIXTURE(Sandbox, "rt inspect suggests the nearest column, and refuses a wrong flag as usage") {
  write("sales.csv", sales);
  const Result mistyped = rt({"inspect", "sales.csv", "--label", "sodl"});
  CHECK(mistyped.status == 1);
  CHECK(contains(mistyped.err, "did you mean \"sold\"?"));
  CHECK(rt({"inspect", "sales.csv", "--date-order", "dym"}).status == 2);
  CHECK(rt({"inspect"}).status == 2);
}

}  // namespace
}  // namespace rt::test
