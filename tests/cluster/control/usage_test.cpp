#include "base/text.hpp"
#include "fixtures.hpp"

namespace rt::test {
namespace {

TEST_CASE_FIXTURE(Sandbox, "every help has an example") {
  for (const char* command :
       {"", "start", "stop", "status", "drain", "build", "submit", "job", "job list", "job status",
        "job logs", "job stop", "job delete", "job library", "list", "list nodes", "list tasks"}) {
    Words words = split(command, ' ');
    words.emplace_back("--help");
    const Result help = rt(words);
    INFO(help);
    CHECK(help.status == 0);
    CHECK(contains(help.out, std::string("rt ") + command));
    CHECK(contains(help.out, "Example:\n  rt "));
  }
  CHECK(rt({"--version"}).out == "rt " RT_VERSION "\n");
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
