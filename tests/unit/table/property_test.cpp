#include "check_input.hpp"
#include "helpers.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace rt::table::test {
namespace {

using namespace std::string_view_literals;

std::string random_text(std::mt19937& random, std::span<const std::string_view> pieces,
                        std::size_t max_pieces) {
  std::string text;
  for (std::size_t left = random() % max_pieces; left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

TEST_CASE("a random table reads back as it was written, in any dialect") {
  const std::vector pieces{"a"sv, "é"sv, ","sv, ";"sv, "\t"sv, "|"sv, "\""sv, "\n"sv, "\r\n"sv, " "sv, "7"sv};
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const char delimiter = ",;\t|"[random() % 4];
    const char* const line_end = random() % 2 == 0 ? "\n" : "\r\n";
    std::vector<std::string> texts(2 + random() % 20);
    std::vector<double> numbers;
    std::string file = std::string("text") + delimiter + "number" + line_end;
    for (std::string& text : texts) {
      text = "x" + random_text(random, pieces, 6) + "y";
      numbers.push_back(static_cast<int>(random() % 20'000) / 8.0 - 1000);
      file.append(quote_csv(text, delimiter))
          .append(1, delimiter)
          .append(std::to_string(numbers.back()))
          .append(line_end);
    }
    const Table table = parse_csv(file);
    REQUIRE(table.view().rows() == texts.size());
    REQUIRE(table.view().columns() == 2);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      CHECK(table.view().column(0).text(row) == texts[row]);
      CHECK(table.view().column(1).numbers()[row] == numbers[row]);
    }
  }
}

TEST_CASE("any bytes give a sound table or the library's error") {
  const std::vector pieces{","sv,  ","sv,     ";"sv,    "\t"sv,       "\n"sv,     "\n"sv,  "\r"sv,
                           "\""sv, " "sv,     "1"sv,    "0"sv,        "234"sv,    "."sv,   "-"sv,
                           "e9"sv, "NA"sv,    "a b"sv,  "#"sv,        "("sv,      ")"sv,   "%"sv,
                           "\0"sv, "Total"sv, "\xEF"sv, "\xFF\xFE"sv, "\u00A0"sv, "sep="sv};
  for (unsigned seed = 0; seed < 5000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    CHECK_NOTHROW(check_input(random_text(random, pieces, 40), {}));
  }
}

TEST_CASE("a file with a few bytes changed gives a sound table or the library's error") {
  const std::string clean =
      "Sales\nday;at;shop;open;sum\n31/01/24;2024-01-31T10:00:00+01:00;\"A; \"\"B\"\"\";yes;1.234,5\r\n"
      "01/02/24;1 Feb 2024 9:30 PM;Zo\xEB;no;(7) \n02/02/24;;NA;no;8 kg\nTotal;;;;9\n";
  for (unsigned seed = 0; seed < 5000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::string file = clean;
    for (unsigned left = 1 + random() % 6; left > 0; --left) {
      const std::string piece = random() % 4 == 0 ? std::string(1, static_cast<char>(random()))
                                                  : clean.substr(random() % clean.size(), random() % 12);
      file.replace(random() % file.size(), random() % 4, piece);
    }
    CHECK_NOTHROW(check_input(file, options_from(random() % 2 == 0 ? 0 : random())));
  }
}

TEST_CASE("a decimal number is the double nearest to it") {
  std::mt19937_64 random(1);
  std::string file = "x\n";
  std::vector<double> expected;
  for (int row = 0; row < 20'000; ++row) {
    std::string text = std::to_string(random()).substr(0, 1 + random() % 18);
    text.insert(random() % (text.size() + 1), ".").insert(0, random() % 2, '-');
    file.append(text).append("\n");
    expected.push_back(std::strtod(text.c_str(), nullptr));
  }
  const Table table = parse_csv(file);
  CHECK(std::ranges::equal(table.view().column(0).numbers(), expected));
}

TEST_CASE("a short cell reads the same as a column's first cell and after a number") {
  constexpr std::string_view alphabet = "019-./:";
  std::vector<std::string> cells{""};
  for (std::size_t at = 0; cells[at].size() < 3; ++at) {
    for (const char next : alphabet) cells.push_back(cells[at] + next);
  }
  const auto reading = [](const std::string& file, std::size_t row) {
    const Table table = parse_csv(file, {.header = true});
    const Column column = table.view().column(0);
    return std::string(to_string(column.type())) + ' ' + column.text(row);
  };
  for (const std::string& cell : cells) {
    INFO(cell);
    CHECK(reading("x,y\n" + cell + ",1\n5,1\n", 0) == reading("x,y\n5,1\n" + cell + ",1\n", 1));
  }
}

TEST_CASE("a byte that is not UTF-8 is found at any place") {
  for (std::size_t place = 0; place < 100; ++place) {
    const std::string before(place, 'a');
    const std::string after(100 - place, 'b');
    const auto cell_with = [&](const char* letter) {
      const Table table =
          parse_csv(std::string("x\n").append(before).append(letter).append(after), {.header = true});
      return table.view().column(0).text(0);
    };
    CHECK(cell_with("\xE9") == std::string(before).append("é").append(after));
    CHECK(cell_with("é") == cell_with("\xE9"));
  }
}

}  // namespace
}  // namespace rt::table::test
