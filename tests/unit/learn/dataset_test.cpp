#include "helpers.hpp"

#include <cmath>

namespace rt::learn::test {
namespace {

using doctest::Contains;
using Names = std::vector<std::string>;

const char* const people = "age,job,y\n30,cook,no\n41,clerk,yes\n52,cook,yes\n,7,no\n";

/// Each row as "features>label", with `_` for NaN.
std::string show(const Dataset& dataset) {
  const DatasetView data = dataset.view();
  std::string text;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    for (float value : data.row(row))
      text.append(std::isnan(value) ? "_" : std::to_string(std::lround(value))).append(",");
    text.pop_back();
    if (!data.labels().empty()) text.append(">").append(std::to_string(std::lround(data.labels()[row])));
    if (row + 1 < data.rows()) text += ' ';
  }
  return text;
}

std::string whole_labels(int rows, int values) {
  std::string csv = "x,y\n";
  for (int row = 0; row < rows; ++row)
    csv.append(std::to_string(row)).append(",").append(std::to_string(row % values)).append("\n");
  return csv;
}

TEST_CASE("a table is encoded with sorted classes and categories") {
  const Dataset data = train_on(people);
  CHECK(data.schema.classes == Names{"no", "yes"});
  CHECK(data.schema.features[1].categories == Names{"7", "clerk", "cook"});
  CHECK(show(data) == "30,2>0 41,1>1 52,2>1 _,0>0");
  CHECK(data.view().category_count(0) == 0);
  CHECK(data.view().category_count(1) == 3);
  CHECK_THROWS_AS(DatasetView(std::span(data.blob).first(data.blob.size() - 1)), Error);
}

TEST_CASE("the problem follows from the label's values") {
  CHECK(train_on("x,y\n1,0.5\n2,1.5\n").schema.problem == Problem::binary);
  CHECK(train_on("x,y\n1,a\n2,b\n3,c\n").schema.problem == Problem::multiclass);
  CHECK(train_on("x,y\n1,0.5\n2,1.5\n3,2\n").schema.problem == Problem::regression);
  CHECK(train_on(whole_labels(110, 11)).schema.classes.back() == "10");
  CHECK(train_on(whole_labels(110, 12)).schema.problem == Problem::regression);
  CHECK(train_on(whole_labels(2000, 100)).schema.problem == Problem::multiclass);
  CHECK(train_on(whole_labels(2000, 101)).schema.problem == Problem::regression);
}

TEST_CASE("a problem that is given is used, unless the label does not fit it") {
  CHECK(train_on(whole_labels(40, 2), {.label = "y", .problem = Problem::regression}).schema.classes.empty());
  CHECK(train_on(whole_labels(9, 3), {.label = "y", .problem = Problem::multiclass}).schema.classes.size() ==
        3);
  CHECK_REFUSED(train_on(whole_labels(9, 3), {.label = "y", .problem = Problem::binary}), "has 3");
  CHECK_REFUSED(train_on(people, {.label = "job", .problem = Problem::regression}), "needs numbers");
  CHECK_REFUSED(train_on(whole_labels(1001, 1001), {.label = "y", .problem = Problem::multiclass}),
                "1000 classes");
  CHECK_REFUSED(parse_problem("ranking"), "binary, multiclass, regression");
}

TEST_CASE("rows without a label are left out and counted") {
  const Dataset data = train_on("x,y\n1,a\n2,\n3,b\n4,?\n");
  CHECK(show(data) == "1>0 3>1");
  CHECK(data.unlabelled_rows == 2);
  CHECK(lines(data.notices) == Contains("left out 2 rows"));
}

TEST_CASE("constant, unique and dropped columns are not features") {
  const Dataset data = train_on("id,one,skip,x,y\np,1,5,1,a\nq,1,6,2,b\n", {.label = "y", .drop = {"skip"}});
  CHECK(data.schema.features == std::vector<Feature>{{"x"}});
  CHECK(lines(data.notices) == Contains("one value: \"one\""));
  CHECK(lines(data.notices) == Contains("nearly every row: \"id\""));
}

TEST_CASE("an infinite feature is missing, with a notice") {
  const Dataset data = train_on("x,y\n1,a\n-inf,b\n");
  CHECK(show(data) == "1>0 _>1");
  CHECK(lines(data.notices) == Contains("infinity is taken as missing"));
}

TEST_CASE("a table that nothing can be learned from is refused") {
  CHECK_REFUSED(train_on("x,y\n1,a\n2,a\n"), "always \"a\"");
  CHECK_REFUSED(train_on("x,y\n1,\n2,\n"), "no values");
  CHECK_REFUSED(train_on("x,y\n1,a\n1,b\n"), "no column to learn from");
  CHECK_REFUSED(train_on("x,y\n1,1.5\n2,inf\n3,2\n"), "row 2");
  CHECK_REFUSED(train_on(people, {.label = "jobs"}), "did you mean \"job\"");
}

TEST_CASE("another table is matched by column name") {
  const Schema schema = train_on(people).schema;
  CHECK(show(encode(schema, "y,extra,Job,age\nyes,1,cook,20\n", Labels::required)) == "20,2>1");
  CHECK(show(encode(schema, "job,age\nclerk,20\n", Labels::ignored)) == "20,1");
  CHECK_REFUSED(encode(schema, "job,age\nclerk,20\n", Labels::required), "no column \"y\"");
  CHECK_REFUSED(encode(schema, "age,y\n20,no\n", Labels::ignored), "no column \"job\"");
}

TEST_CASE("a table without a header is matched by position, with or without the label") {
  const Schema schema = train_on("y,age,job\nno,30,cook\nyes,41,clerk\nno,5,cook\n").schema;
  CHECK(show(encode(schema, "yes,20,cook\n", Labels::required)) == "20,1>1");
  CHECK(show(encode(schema, "20,cook\n", Labels::ignored)) == "20,1");
  CHECK_REFUSED(encode(schema, "20,cook\n", Labels::required), "lacks the label");
  CHECK_REFUSED(encode(schema, "20\n", Labels::ignored), "by position");
  const Schema numbered = train_on("no,30\nyes,41\nno,5\n", {.label = "c1"}).schema;
  CHECK(show(encode(numbered, "y,age\nyes,20\n", Labels::required)) == "20>1");
}

TEST_CASE("unseen categories and words among numbers are missing, with a notice") {
  const Dataset data = encode(train_on(people).schema, "age,job\nold,pilot\n20,cook\n", Labels::ignored);
  CHECK(show(data) == "_,_ 20,2");
  CHECK(lines(data.notices) == Contains("\"pilot\""));
  CHECK(lines(data.notices) == Contains("\"old\""));
}

TEST_CASE("values match despite case, a final full stop, or being read as numbers") {
  const Schema schema = train_on(people).schema;
  const Dataset data = encode(schema, "age,job,y\n20,COOK,yes.\n", Labels::required);
  CHECK(show(data) == "20,2>1");
  CHECK(lines(data.notices) == Contains("\"yes.\" to \"yes\""));
  CHECK(show(encode(schema, "age,job\n020,7.0\n", Labels::ignored)) == "20,0");
}

TEST_CASE("test rows with an unknown label are left out, unless they are most") {
  const Schema schema = train_on(people).schema;
  const char* const file = "age,job,y\n1,cook,no\n2,cook,maybe\n3,cook,yes\n4,cook,\n";
  CHECK(encode(schema, file, Labels::required).unlabelled_rows == 2);
  CHECK(lines(encode(schema, file, Labels::required).notices) == Contains("\"maybe\""));
  CHECK(show(encode(schema, file, Labels::ignored)) == "1,2 2,2 3,2 4,2");
  CHECK_REFUSED(encode(schema, "age,job,y\n1,cook,2\n", Labels::required), "\"no\", \"yes\"");
}

TEST_CASE("a category that was kept by --text and now reads as missing is reported") {
  const table::Table table = table::parse_csv("land,y\nNA,1\nDE,2\nNA,1\n", {.text = {"land"}});
  const Schema schema = make_dataset(table.view(), {.label = "y"}).schema;
  CHECK(lines(encode(schema, "land,y\nNA,1\n", Labels::ignored).notices) == Contains("--text"));
}

Schema schema_of(std::string_view csv, const table::CsvOptions& options = {}) {
  const table::Table table = table::parse_csv(csv, options);
  return make_dataset(table.view(), {.label = "y"}).schema;
}

std::string read_alike(const Schema& schema, std::string_view csv, const table::CsvOptions& own = {}) {
  const table::Table table = table::parse_csv(csv, csv_options_for(schema, own));
  return show(apply_schema(schema, table.view(), Labels::ignored));
}

TEST_CASE("a new file inherits the missing words and text columns of training") {
  const Schema schema = schema_of("y,id,x,land\n1,a,-999,NA\n2,b,5,DE\n1,c,6,NA\n",
                                  {.text = {"id", "land"}, .missing = {"-999"}});
  CHECK(read_alike(schema, "x,land\n-999,NA\n-1,DE\n") == "_,1 -1,0");
  CHECK(read_alike(schema, "x,LAND\n-999,NA\n-1,DE\n", {.text = {"id"}, .missing = {"-1"}}) == "_,1 _,0");
  CHECK(read_alike(schema, "d,-999,NA\ne,7,NA\n", {.header = false}) == "_,1 7,1");
  CHECK_REFUSED(read_alike(schema, "x,land\n1,DE\n", {.text = {"lnd"}}), "did you mean");
  CHECK(lines(encode(schema, "x,land\n-999,DE\n", Labels::ignored).notices) == Contains("csv_options_for"));
}

TEST_CASE("a new file inherits the decimal mark, and an inferred one only until it shows its own") {
  const char* const file = "x;y\n1,5;1\n2.000;2\n3;1\n";
  const Schema inferred = schema_of(file);
  CHECK(read_alike(inferred, "x\n2.000\n") == "2000");
  CHECK(read_alike(inferred, "x\n2.000\noops\n") == "2000 _");
  CHECK(read_alike(inferred, "x\n2.000\n7.25\n") == "2 7");
  const Schema given = schema_of(file, {.decimal = ','});
  CHECK(read_alike(given, "x\n2.000\n") == "2000");
  CHECK(read_alike(given, "x\n2.000\n", {.decimal = '.'}) == "2");
  const Schema mixed = schema_of("a;b;y\n1,5;1.5;1\n2,5;2.5;2\n");
  CHECK(read_alike(mixed, "a;b\n2.000;2.000\n") == "2000,2");
}

TEST_CASE("a column that was text in training is text in a new file that has only numbers") {
  const Schema schema = schema_of("v,y\n1.1,1\n1.10,2\nNone,1\nbeta,2\nbeta,1\nbeta,2\n");
  CHECK(read_alike(schema, "v\n1.10\n1.1\nNone\nNA\n") == "1 0 2 _");
}

TEST_CASE("a date gives those of its parts that vary, and the same ones in any spelling") {
  const Schema schema = schema_of("at,y\n2024-01-31,1\n2024-02-04,2\n");
  CHECK(schema.features == std::vector<Feature>{{"at", FeatureType::timestamp},
                                                {"at", FeatureType::month},
                                                {"at", FeatureType::day},
                                                {"at", FeatureType::weekday}});
  for (const char* day : {"2024-01-31", "31/01/2024", "31 Jan 2024", "45322", "20240131", "1706659200"})
    CHECK(read_alike(schema, std::string("at\n") + day + "\n\n") == "1706659200,1,31,2 _,_,_,_");
  CHECK(lines(encode(schema, "at\n45322\n", Labels::ignored).notices) == Contains("to \"2024-01-31\""));
  CHECK(show(train_on("at,y\n1970-01-01 06:00,1\n1971-01-01 00:00,2\n")) ==
        "21600,1970,3,6>0 31536000,1971,4,0>1");
}

TEST_CASE("booleans match in any spelling, and a label keeps the user's") {
  const Schema schema = schema_of("member,y\nTRUE,Yes\nFALSE,No\n");
  CHECK(schema.classes == Names{"No", "Yes"});
  for (const char* file : {"member,y\nn,true\ny,false\n", "member,y\n0,1\n1,0\n"})
    CHECK(show(encode(schema, file, Labels::required)) == "0>1 1>0");
  CHECK(read_alike(schema, "member\ntrue\n") == "1");
  CHECK(read_alike(schema_of("member,y\n1,a\n0,b\n"), "member\nno\nyes\n") == "0 1");
}

TEST_CASE("classes that are numbers keep their spelling, and match any other") {
  const Schema schema = schema_of("x,y\n1,+1\n2,-1.0\n3,1\n", {.label = "y"});
  CHECK(schema.classes == Names{"-1.0", "+1"});
  CHECK(show(encode(schema, "x,y\n5,1.00\n6,-1\n", Labels::required)) == "5>1 6>0");
  CHECK(schema_of("x,y\n1,10%\n2,5%\n", {.label = "Y"}).classes == Names{"5%", "10%"});
}

TEST_CASE(
    "text that is unique where it is present is not used, and rare ones of many categories are missing") {
  std::string csv = "mail,tag,y\n";
  for (int row = 0; row < 1500; ++row) {
    csv.append(row % 2 == 0 ? "" : "m" + std::to_string(row)).append(",t");
    csv.append(std::to_string(std::min(row, 1200))).append(row % 2 == 0 ? ",a\n" : ",b\n");
  }
  CHECK(train_on(csv).schema.features == std::vector<Feature>{{"tag", FeatureType::category, {"t1200"}}});
}

TEST_CASE("a column whose values are mostly unseen gets a warning, and one with a few a note") {
  const Schema schema = train_on(people).schema;
  const auto line = [&](const char* file) {
    return notice_line(encode(schema, file, Labels::ignored).notices.at(0));
  };
  CHECK(
      line("age,job\n1,Koch\n2,Koch\n3,cook\n").starts_with("warning: input, column \"job\": 2 of 3 values"));
  CHECK(line("age,job\n1,Koch\n2,cook\n3,cook\n").starts_with("note: "));
}

TEST_CASE("a column does not stand in for one that training told apart from it") {
  const Schema schema = schema_of("x,X,y\n1,2,a\n2,1,b\n");
  CHECK_REFUSED(read_alike(schema, "x\n1\n"), "no column \"X\"");
}

const char* const weighted = "x,w,g,y\n1,2,p,a\n2,0,q,c\n3,0.5,r,b\n4,1,p,b\n5,1,,a\n";

template <class T>
std::vector<T> copy(std::span<const T> items) {
  return {items.begin(), items.end()};
}

TEST_CASE("weights and groups are no features, and a row of weight 0 is left out") {
  const Dataset data = train_on(weighted, {.label = "y", .weight = "w", .group = "g"});
  CHECK(show(data) == "1>0 3>1 4>1 5>0");
  CHECK(data.schema.classes == Names{"a", "b"});
  CHECK(copy(data.view().weights()) == std::vector<float>{2, 0.5, 1, 1});
  CHECK(copy(data.view().groups()) == std::vector<std::uint32_t>{0, 1, 0, 2});
  CHECK(data.view().group_count() == 3);
  const Dataset test = encode(data.schema, "x,w,y\n1,7,a\n", Labels::required);
  CHECK(copy(test.view().weights()) == std::vector<float>{7});
  CHECK(lines(encode(data.schema, "x,y\n1,a\n", Labels::required).notices) == Contains("count alike"));
}

TEST_CASE("weights and groups that cannot be used are refused") {
  const DatasetOptions options{.label = "y", .weight = "w"};
  CHECK_REFUSED(train_on("x,w,y\n1,1,a\n2,-1,b\n", options), "the weight of row 2 is \"-1\"");
  CHECK_REFUSED(train_on("x,w,y\n1,,a\n2,1,b\n", options), "the weight of row 1 is missing");
  CHECK_REFUSED(train_on("x,w,y\n1,0,a\n2,0,b\n", options), "every weight is 0");
  CHECK_REFUSED(train_on("x,g,y\n1,p,a\n2,p,b\n", {.label = "y", .group = "g"}), "in one group");
  CHECK_REFUSED(train_on(people, {.label = "y", .weight = "y"}), "only one of");
}

TEST_CASE("selected rows and appended columns keep labels, weights and groups") {
  const Dataset data = train_on(weighted, {.label = "y", .weight = "w", .group = "g"});
  const Dataset some{.blob = select_rows(data.view(), std::vector<std::uint32_t>{3, 1})};
  const Dataset wider{.blob = append_columns(some.view(), std::vector<float>{6, 7, 8, 9}, 2)};
  CHECK(show(wider) == "5,6,7>0 3,8,9>1");
  CHECK(copy(wider.view().weights()) == std::vector<float>{1, 0.5});
  CHECK(copy(wider.view().groups()) == std::vector<std::uint32_t>{2, 1});
  CHECK_THROWS_AS(select_rows(data.view(), std::vector<std::uint32_t>{4}), Error);
  CHECK_THROWS_AS(append_columns(data.view(), std::vector<float>{1}, 1), Error);
}

TEST_CASE("the description says what each column was taken for, and stays plain text") {
  const table::Table table =
      table::parse_csv("\"a\x1B\nge\",id,on,y\n30,p,2024-01-31,no\n,q,2024-01-31,yes\n");
  CHECK(describe_columns(table.view(), make_dataset(table.view(), {.label = "y"}).uses) ==
        "COLUMN  TYPE     USE                   MISSING  VALUES\n"
        "a  ge   number   feature               1        30 to 30\n"
        "id      text     none (nearly unique)  0        \"p\", \"q\"\n"
        "on      date     none (one value)      0        2024-01-31 to 2024-01-31\n"
        "y       boolean  label                 0        \"no\", \"yes\"\n");
  CHECK(describe_columns(table.view(), {}, 1).ends_with("and 3 more columns, which `rt inspect` lists\n"));
}

}  // namespace
}  // namespace rt::learn::test
