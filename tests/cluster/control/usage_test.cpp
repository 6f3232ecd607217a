#include <algorithm>

#include "base/text.hpp"
#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "every command has a section of the manual page, and a help with an example") {
  Words commands{"rt"};
  for (const std::string& line : split(rt({"manual"}).out, '\n')) {
    if (line.starts_with(".SS ")) commands.push_back(line.substr(4));
  }
  for (const char* known : {"rt start", "rt job logs", "rt federate"})
    CHECK(std::count(commands.begin(), commands.end(), known) == 1);
  for (const std::string& command : commands) {
    const Words words = split(command + " --help", ' ');
    const Result help = rt({words.begin() + 1, words.end()});
    INFO(help);
    CHECK(help.status == 0);
    CHECK(contains(help.out.substr(help.out.find("Example:\n")), command));
  }
  CHECK(rt({"--version"}).out == "rt " RT_VERSION "\n");
}

TEST_CASE_FIXTURE(Sandbox, "bash completes commands and their flags, and leaves the rest to file names") {
  const std::string script = write("complete", rt({"completion", "bash"}).out);
  const auto offers = [&](const char* line) {
    const char* ask =
        R"(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _rt rt "${!#}"; echo "${COMPREPLY[*]}")";
    return run(joined({"bash", "-c", ask, script}, split(line, ' '))).out;
  };
  CHECK(offers("rt st") == "start stop status\n");
  CHECK(offers("rt job l") == "list logs library\n");
  CHECK(offers("rt train rows.csv --lab") == "--label --labels\n");
  CHECK(offers("rt submit st") == "\n");
  CHECK(offers("rt submit job.so -- --na") == "\n");
}

TEST_CASE_FIXTURE(Sandbox, "a command line that makes no sense gives status 2, and says what is wrong") {
  const auto check = [&](const char* line, std::string_view words) {
    check_error(rt(split(line, ' ')), words, 2);
  };
  check("frobnicate", "`frobnicate`");
  check("start --port 0", "--head");
  check("start --head --port 70000", "--port is `70000`");
  check("start --head --port 0 --num-cpus -1", "--num-cpus is `-1`");
  check("start --head --port 0 --object-store-memory lots", "--object-store-memory");
  check("start --head --port 0 --resources disk", "--resources");
  check("stop -- now", "nothing after `--`");
  check("build -O3", "source file");
  check("submit", "FILE");
  check("submit job.so --epochs 3", "after `--`");
  check("submit job.cpp -O0", "`rt build`");
  check("list jobs", "`rt job list`");
  check("submit job.so --env SEED", "NAME=VALUE");
  check("submit job.so --priority high", "--priority is `high`");
  check("drain", "NODE");
  check("drain a --timeout soon", "--timeout is `soon`");
  check("job status first", "the job's number");
  check("list everything", "`everything`");
  CHECK(rt({}).status == 2);
  CHECK(rt({"job"}).status == 2);
}

}  // namespace
}  // namespace rt::test
