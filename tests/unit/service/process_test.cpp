#include "service/process.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>

#include <csignal>

#include "service/report.hpp"
#include "support/sandbox.hpp"

namespace rt::service {
namespace {

std::string read_to_end(const Fd& pipe) { return read_report(pipe, Clock::now() + test::patience).message; }

TEST_CASE("a child gets the descriptors that it is given, even crosswise, and no others") {
  const Fd stray(::open("/dev/null", O_RDONLY));
  Pipe first;
  Pipe second;
  const int a = first.write.get();
  const int b = second.write.get();
  const std::string script = "printf -- -one >/dev/fd/$0; test -e /dev/fd/$2 || printf -- -two >/dev/fd/$1";
  CHECK(wait_for_child(spawn(
            {.argv = {"sh", "-c", script, std::to_string(a), std::to_string(b), std::to_string(stray.get())},
             .descriptors = {{a, b}, {b, a}}})) == 0);
  first.write = {};
  second.write = {};
  CHECK(read_to_end(second.read) == "one");
  CHECK(read_to_end(first.read) == "two");
}

TEST_CASE("a child does not inherit an ignored signal") {
  const auto before = std::signal(SIGTERM, SIG_IGN);
  const pid_t child = spawn({.argv = {"sh", "-c", "kill -TERM $$"}});
  std::signal(SIGTERM, before);
  CHECK(describe_exit(wait_for_child(child)) == "was killed by SIGTERM (Terminated)");
}

TEST_CASE("a program that is missing is named") {
  CHECK_THROWS_WITH(spawn({.argv = {"/nonexistent/program"}}),
                    "cannot run /nonexistent/program: No such file or directory");
}

TEST_CASE("a report says ready, or why not, or that its sender died or is late") {
  Pipe pipe;
  const auto kind = [&] { return read_report(pipe.read, Clock::now()).kind; };
  CHECK(kind() == Report::Kind::late);
  SUBCASE("ready") {
    CHECK(report_ready(pipe.write));
    CHECK(kind() == Report::Kind::ready);
  }
  SUBCASE("failed") {
    CHECK(report_failure(pipe.write, "why"));
    CHECK(kind() == Report::Kind::failed);
  }
  CHECK(kind() == Report::Kind::silent);
}

TEST_CASE("every descendant is killed, in whatever session, but for those that are spared") {
  const test::Sandbox box;
  const test::Process tree(
      {"sh", "-c", "sleep 600 & echo $!; setsid sh -c 'sleep 600 & sleep 600' & exec sleep 600"},
      box.options());
  REQUIRE(test::wait_until([&] { return box.processes_named("sleep").size() == 4; }));
  const pid_t spared = std::stoi(tree.out());
  CHECK(kill_descendants(tree.pid(), {spared}) >= 2);
  CHECK(descendants(tree.pid()) == std::vector{spared});
  CHECK(box.processes().size() == 2);
}

}  // namespace
}  // namespace rt::service
