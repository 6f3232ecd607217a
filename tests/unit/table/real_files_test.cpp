// Public files that are kept outside the repository. The test is skipped where they are absent.
#include "helpers.hpp"

#include <unistd.h>

namespace rt::table::test {
namespace {

constexpr const char* data_folder = RT_SOURCE_DIR "/../shared/data/";

struct Expected {
  const char* file;
  std::size_t rows;
  /// A letter a column: the first of its type's name.
  const char* types;
  const char* first_name;
};

TEST_CASE("published files read with the right rows, names and types" *
          doctest::skip(access(data_folder, R_OK) != 0)) {
  for (const Expected& expected : std::initializer_list<Expected>{
           {"adult/train.csv", 39'073, "ntntntttttnnntt", "age"},
           {"adult/adult.data", 32'561, "ntntntttttnnntt", "c1"},
           {"adult/adult.test", 16'281, "ntntntttttnnntt", "c1"},
           {"tabular/letter.csv", 20'000, "tnnnnnnnnnnnnnnnn", "Letter"},
           {"tabular/bike-hours.csv", 17'379, "ndnnnnnnnnnnnnnnn", "instant"},
           {"tabular/wine-white.csv", 4'898, "nnnnnnnnnnnn", "fixed acidity"},
           {"tabular/german-credit.csv", 1'000, "tnttnttnttntnttntnttn", "c1"},
           {"csv/SeoulBikeData.csv", 8'760, "dnnnnnnnnnnttb", "Date"},
           {"csv/montreal-bikes-2012.csv", 310, "dnnnnnnnnn", "Date"},
           {"csv/nasa-gistemp.csv", 138, "nnnnnnnnnnnnnnnnnnn", "Year"},
           {"csv/538-aging-curve.csv", 12, "nnnnnn", "Decade"},
           {"csv/538-nfl-ticket-prices.csv", 96, "ttn", "Event"},
           {"csv/spectrum/csvs/comma_in_quotes.csv", 1, "ttttt", "first"},
           {"csv/spectrum/csvs/empty_crlf.csv", 2, "nnn", "a"},
           {"csv/spectrum/csvs/json.csv", 1, "nt", "key"},
           {"csv/spectrum/csvs/newlines_crlf.csv", 3, "tnn", "a"},
           {"csv/spectrum/csvs/quotes_and_newlines.csv", 2, "nt", "a"},
           {"csv/spectrum/csvs/utf8.csv", 2, "nnt", "a"},
       }) {
    INFO(std::string(expected.file));
    const Table table = read_csv(std::string(data_folder) + expected.file);
    std::string types;
    for (std::size_t index = 0; index < table.view().columns(); ++index) {
      types += to_string(table.view().column(index).type())[0];
    }
    CHECK(table.view().rows() == expected.rows);
    CHECK(types == expected.types);
    CHECK(table.view().column(0).name() == expected.first_name);
  }
}

}  // namespace
}  // namespace rt::table::test
