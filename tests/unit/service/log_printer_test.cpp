#include "service/log_printer.hpp"

#include <doctest/doctest.h>

#include "service/terminal_text.hpp"

namespace rt::service {
namespace {

LogRecord line(uint32_t pid, const std::string& text, LogStream stream = LogStream::out) {
  return {stream, LogSource::worker, "f", pid, NodeId{1}, text};
}

struct Screen {
  explicit Screen(LogPrinter::Folding folding = LogPrinter::Folding::on)
      : printer([this](LogStream stream,
                       std::string_view text) { (stream == LogStream::out ? out : err) += text; },
                folding) {}

  std::string out;
  std::string err;
  LogPrinter printer;
  Instant start{1h};
};

TEST_CASE_FIXTURE(Screen, "the driver's bytes are passed on unchanged, and never folded") {
  printer.print(
      start,
      {{.text = "a\n"}, {.text = "a\n"}, {.stream = LogStream::err, .text = "\r50%"}, {.text = "\xff"}});
  printer.finish();
  CHECK(out == "a\na\n\xff");
  CHECK(err == "\r50%");
}

TEST_CASE_FIXTURE(Screen, "each line of a worker is prefixed, and keeps its stream") {
  printer.print(start, {line(7, "a\nb\n"), line(7, "c", LogStream::err)});
  CHECK(out == "(f pid=7 node=1) a\n(f pid=7 node=1) b\n");
  CHECK(err == "(f pid=7 node=1) c\n");
}

TEST_CASE_FIXTURE(Screen, "the same line from other workers becomes a count after a second") {
  printer.print(start, {line(1, "hi\n"), line(2, "hi\n"), line(3, "hi\n")});
  printer.print(start + 999ms, {line(3, "hi\n")});
  CHECK(out == "(f pid=1 node=1) hi\n");
  CHECK(printer.next_due() == start + 1s);
  out.clear();
  printer.print(start + 1s, {line(4, "hi\n")});
  CHECK(out == "(f pid=2 node=1) hi [repeated 3 times by 2 other workers]\n(f pid=4 node=1) hi\n");
}

TEST_CASE_FIXTURE(Screen, "a count that is pending when the job ends is printed") {
  printer.print(start, {line(1, "hi\n"), line(2, "hi\n")});
  printer.finish();
  CHECK(out == "(f pid=1 node=1) hi\n(f pid=2 node=1) hi [repeated 1 time by 1 other worker]\n");
  CHECK(printer.next_due() == never);
}

TEST_CASE_FIXTURE(Screen, "one worker's own repeats, and the other stream's, are not folded") {
  printer.print(start, {line(1, "hi\nhi\n"), line(2, "hi\n", LogStream::err)});
  CHECK(out == "(f pid=1 node=1) hi\n(f pid=1 node=1) hi\n");
  CHECK(err == "(f pid=2 node=1) hi\n");
}

TEST_CASE_FIXTURE(Screen, "a flood of different lines ends the oldest window early, and loses no count") {
  printer.print(start, {line(1, "hi\n"), line(2, "hi\n")});
  for (size_t i = 0; i < LogPrinter::max_open_lines; ++i) printer.print(start, {line(1, std::to_string(i))});
  CHECK(out.find("hi [repeated 1 time") != std::string::npos);
}

TEST_CASE("with folding off, every line is printed") {
  Screen screen(LogPrinter::Folding::off);
  screen.printer.print(screen.start, {line(1, "hi\n"), line(2, "hi\n")});
  CHECK(screen.out == "(f pid=1 node=1) hi\n(f pid=2 node=1) hi\n");
}

TEST_CASE("text for a terminal keeps its letters and loses its controls") {
  CHECK(printable("größe 数") == "größe 数");
  CHECK(printable("a\x1b[2J\n\x7f") == "a\\x1b[2J\\n\\x7f");
  CHECK(printable("\xc2\x9b \x9b \xc0\x9b \xe6") == "\\xc2\\x9b \\x9b \\xc0\\x9b \\xe6");
  CHECK(shell_word("/a/b.so") == "/a/b.so");
  CHECK(shell_word("it's here") == "'it'\\''s here'");
}

}  // namespace
}  // namespace rt::service
