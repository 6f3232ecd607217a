#include "support/csv_flags.hpp"

#include <rt/learn/dataset.hpp>

#include "support/output.hpp"

namespace rt::cli {

void add_csv_flags(Command command, table::CsvOptions& options) {
  using Text = const std::string&;
  command
      .option("--delimiter", "CHAR", "What separates the fields, or `tab` (default: guessed)",
              [&options](Text text) {
                const bool is_tab = text == "tab" || text == "\\t";
                if (!is_tab && text.size() != 1) throw Failure("--delimiter must be one character, or `tab`");
                options.delimiter = is_tab ? '\t' : text[0];
              })
      .option("--decimal", "CHAR", "The decimal mark, `.` or `,` (default: guessed)",
              [&options](Text text) {
                if (text != "." && text != ",") throw Failure("--decimal must be `.` or `,`");
                options.decimal = text[0];
              })
      .option("--date-order", "ORDER", "How to read 01/02/03: dmy, mdy or ymd (default: guessed)",
              [&options](Text text) {
                options.date_order = as_flag([&] { return table::parse_date_order(text); });
              })
      .flag("--header", "The first row names the columns", [&options] { options.header = true; })
      .flag("--no-header", "The first row is data; the columns are c1 to cN",
            [&options] { options.header = false; })
      .repeated("--text", "COLUMN", "Keep this column as written, even if it looks like numbers",
                options.text)
      .repeated("--missing", "WORD", "Another spelling of a missing value", options.missing);
}

void print_notices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) print_to_stderr(learn::notice_line(notice));
}

}  // namespace rt::cli
