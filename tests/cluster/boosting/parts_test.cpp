/// However a table is cut up, its matrix is what one process would make of it.

#include <fmt/core.h>

#include "tables.hpp"

namespace rt::test {
namespace {

struct Parts : Sandbox {
  Result compare(const std::string& label = "y") const {
    return check_success(rt(driver({"compare", "data/*", label})));
  }

  /// `cell` gives a column's cell for each row, in a part of `count` rows that also has a label.
  void write_column(const std::string& name, int count, const std::function<std::string(int)>& cell) const {
    std::string text = "x,z,y\n";
    for (int row = 0; row < count; ++row) text += fmt::format("\"{}\",{},{}\n", cell(row), row % 7, row % 2);
    write("data/" + name, text);
  }
};

TEST_CASE_FIXTURE(Parts,
                  "parts may be empty, uneven, in another order of columns, or lack a class or a category") {
  write("data/0", "");
  write("data/1", heading);
  write("data/2", heading + text_of(rows(0, 900)));
  write("data/3", "y,colour,b,a\nlow,mauve,1,2\nlow,mauve,3,4\n");
  write("data/4", "\n\n");
  write("data/5", std::string(heading) + "1,2,red,\n");
  write("data/6", std::string(heading) + ",,,high\n");
  CHECK(compare().out == "903 rows in 3 parts\n");
}

TEST_CASE_FIXTURE(Parts, "only the first part needs a header, and none does") {
  for (int part = 0; part < 30; ++part)
    write(fmt::format("data/{:02}", part), text_of(rows(10 * part, 10 * part + 10)));
  write("data/30", "1,2,red,low\n");
  const Result bare = compare("c4");
  CHECK(bare.out == "301 rows in 31 parts\n");
  CHECK(occurrences(bare.err, "note:") == 1);
  write("data/00", heading + text_of(rows(0, 10)));
  const Result headed = compare();
  CHECK(headed.out == "301 rows in 31 parts\n");
  CHECK(headed.err == "");
}

TEST_CASE_FIXTURE(Parts, "a last column that is blank in one part stays, and one that is blank in all goes") {
  write("data/0", "0,1,\n1,2,\n");
  write("data/1", "0,3,\n1,4,\n");
  compare("c1");
  write("data/2", "0,3,7\n1,4,8\n");
  compare("c1");
}

TEST_CASE_FIXTURE(Parts, "a column that looks different from part to part is judged by all its cells") {
  const auto numbers = [](int row) { return std::to_string(row % 40); };
  std::string verdict;
  SUBCASE("numbers and as many words") {
    write_column("0", 100, [](int row) { return std::to_string(row % 3) + ".10"; });
    write_column("1", 100, [](int row) { return row % 3 == 0 ? "none at all" : "many"; });
    verdict = "all are read as text";
  }
  SUBCASE("numbers and a stray word") {
    write_column("0", 1, [](int) { return "oops"; });
    write_column("1", 400, numbers);
    verdict = "all are read as numbers";
  }
  SUBCASE("one word of a boolean in each") {
    write_column("0", 20, [](int) { return "yes"; });
    write_column("1", 20, [](int row) { return row % 3 == 0 ? "yes" : "no"; });
    verdict = "all are read as booleans";
  }
  SUBCASE("dates whose order only one part shows") {
    write_column("0", 20, [](int row) { return fmt::format("0{}/02/2024", 1 + row % 9); });
    write_column("1", 20, [](int row) { return fmt::format("2{}/03/2024", row % 9); });
    verdict = "those that leave a doubt are read as dates in the order dmy";
  }
  SUBCASE("a decimal comma that only one part shows") {
    write_column("0", 20, numbers);
    write_column("1", 20, [](int row) { return fmt::format("1,2{}5", row % 9); });
    write_column("2", 20, [](int row) { return fmt::format("{},5", row); });
    verdict = "those that leave a doubt are read as numbers with a decimal comma";
  }
  write_column("3", 20, [](int row) { return row % 2 == 0 ? "" : "NA"; });
  check_says(compare(), "column \"x\" looks different from part to part; " + verdict + "\n");
}

TEST_CASE_FIXTURE(Parts, "ids and constants are judged over all parts, and what all parts say is said once") {
  for (int part = 0; part < 3; ++part) {
    std::string text = "id,same,part,again,y\n";
    for (int row = 0; row < 60; ++row)
      text += fmt::format("n{}-{},1,p{},{},{}.0\n", part, row, part, row == 9 ? "?" : fmt::format("k{}", row),
                          row % 3);
    write(fmt::format("data/{}", part), text);
  }
  const Result result = compare();
  check_says(result, "not used, for having one value: \"same\"\n");
  check_says(result, "in nearly every row: \"id\"\n");
  CHECK(occurrences(result.err, "read as missing") == 1);
  check_says(result, "(likewise in 2 more parts)");
}

TEST_CASE_FIXTURE(Sandbox, "a part that shows another decimal mark or order of dates keeps it") {
  const auto history = [&](const std::string& second) {
    write("data/0.part",
          "x,n,day,y\n0.5,900,13/01/2024,1.5\n2.5,1500,02/03/2024,7.5\n1.25,20,14/05/2024,3.5\n");
    write("data/1.part", second);
    return summary_of(rt(boost({"--rounds", "3"})))["history"].dump();
  };
  CHECK(history("x;n;day;y\n1,5;1.200;01/13/2024;8,5\n3,5;2.100;04/02/2024;9,5\n") ==
        history("x,n,day,y\n1.5,1200,13/01/2024,8.5\n3.5,2100,02/04/2024,9.5\n"));
}

TEST_CASE_FIXTURE(Sandbox, "a matrix predicts as a Predictor does, and only one that is encoded alike") {
  write_parts(*this, Label::multiclass);
  write("new/0", "colour,b,a\nmauve,1,2\n,,\n");
  write("new/1", "red,50,50\n");
  const Result result = check_success(rt(driver({"predict", "data/*", "new/*"})));
  check_says(result, "3 predictions\n");
  check_says(result, "is not encoded as the model's training rows");
}

}  // namespace
}  // namespace rt::test
