#include <fcntl.h>
#include <sys/ioctl.h>

#include <filesystem>

#include "fixtures.hpp"

namespace rt::test {
namespace {

Words with_rt(Words arguments) {
  arguments.insert(arguments.begin(), Sandbox::rt_program());
  return arguments;
}

TEST_CASE_FIXTURE(Sandbox,
                  "a job gets its arguments, folder and environment, and gives its output and status") {
  SUBCASE("on a private cluster") {}
  SUBCASE("on a head") { start_head(); }
  const Result echoed = rt(errand({"echo", "two words", "", "--help", "--"}));
  CHECK(echoed.out == "[two words][][--help][--]");
  CHECK(echoed.err == "to stderr");
  CHECK(echoed.status == 0);
  CHECK(rt(errand({"exit", "42"})).status == 42);
  CHECK(rt(errand({"context"}), {{"RT_TEST_VALUE", "7"}}).out ==
        "7 " + std::filesystem::canonical(path()).string());
  const Words flags{"--env", "OTHER=1", "--env", "RT_TEST_VALUE=a=b", "--working-dir", path("files")};
  check_error(rt(errand({"context"}, flags)), "files");
  write("files/data", "");
  CHECK(rt(errand({"context"}, flags), {{"RT_TEST_VALUE", "7"}}).out.starts_with("a=b "));
}

TEST_CASE_FIXTURE(Sandbox, "a private cluster is gone when its command returns, and never touches RT_HOME") {
  CHECK(rt(errand({"exit", "0"}, {"--num-cpus", "1"})).status == 0);
  CHECK(is_clean(*this));
  CHECK_FALSE(std::filesystem::exists(home()));
}

TEST_CASE_FIXTURE(Head, "the driver's output arrives byte for byte, and so does its log") {
  std::string expected(3'000'000, '\0');
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<char>(i % 251);
  CHECK((rt(errand({"bytes", std::to_string(expected.size())})).out == expected));
  CHECK((rt({"job", "logs", "1"}).out == expected));
}

TEST_CASE_FIXTURE(
    Sandbox, "workers' lines are prefixed, and the same line from many is folded unless that is turned off") {
  const Result folded = rt(errand({"chorus"}));
  INFO(folded);
  CHECK(contains(folded.out, "greet pid="));
  CHECK(contains(folded.out, " node=1) hello from a worker\n"));
  CHECK(contains(folded.out, "hello from a worker [repeated "));
  CHECK(occurrences(rt(errand({"chorus"}, {"--no-fold"})).out, ") hello from a worker\n") == 4);
}

TEST_CASE_FIXTURE(Head, "Ctrl-C or SIGTERM stops the job, and the submitter waits for that") {
  int job = 0;
  for (const int signal : {SIGINT, SIGTERM}) {
    Process submitter = start_waiting_job(*this);
    submitter.signal(signal);
    CHECK(submitter.wait().status == 128 + signal);
    CHECK(job_status(*this, ++job)["state"].text() == "stopped");
  }
}

TEST_CASE_FIXTURE(Head, "a second Ctrl-C leaves at once, even if the raylet does not answer") {
  Process submitter = start_waiting_job(*this);
  ::kill(only_process(*this, "rt-raylet"), SIGSTOP);
  submitter.signal(SIGINT);
  REQUIRE(submitter.wait_for_output("Ctrl-C leaves at once"));
  submitter.signal(SIGINT);
  CHECK(submitter.wait(10s).status == 130);
}

TEST_CASE_FIXTURE(Head, "the job of a killed submitter is stopped") {
  start_waiting_job(*this).signal(SIGKILL);
  CHECK(wait_until([&] { return job_status(*this, 1)["state"].text() == "stopped"; }));
}

TEST_CASE_FIXTURE(Head, "output that cannot be written stops the job") {
  RunOptions redirected = options();
  SUBCASE("a closed pipe, in silence") {
    Pipe pipe;
    pipe.read = {};
    redirected.output = pipe.write.get();
    const Result result = run(with_rt(errand({"chatter"})), redirected);
    CHECK(result.status == 141);
    CHECK_FALSE(contains(result.err, "error"));
  }
  SUBCASE("a full disk, with an error") {
    const Fd full(::open("/dev/full", O_WRONLY | O_CLOEXEC));
    redirected.output = full.get();
    check_error(run(with_rt(errand({"chatter"})), redirected), "No space left");
  }
  CHECK(job_status(*this, 1)["state"].text() == "stopped");
}

TEST_CASE_FIXTURE(Head, "a reader that has stalled does not hold up SIGTERM") {
  const Pipe pipe;
  RunOptions redirected = options();
  redirected.output = pipe.write.get();
  Process submitter(with_rt(errand({"bytes", "3000000"})), redirected);
  REQUIRE(wait_until([&] {
    int waiting_bytes = 0;
    return ::ioctl(pipe.read.get(), FIONREAD, &waiting_bytes) == 0 && waiting_bytes > 0;
  }));
  submitter.signal(SIGTERM);
  CHECK(submitter.wait().status == 143);
}

TEST_CASE_FIXTURE(Sandbox, "what is no library is refused before a cluster starts") {
  // A cluster could not start with this TMPDIR, so any other error came first.
  const auto submit = [&](const std::string& file) {
    return rt({"submit", file}, {{"TMPDIR", path("missing")}});
  };
  std::string library = read_file(ERRAND);
  check_error(submit("nothing.so"), "cannot read nothing.so: No such file");
  check_error(submit("nothing.cpp"), "cannot read nothing.cpp: No such file");
  check_error(submit(path()), "it is a folder");
  check_error(submit(write("empty.so", "")), "it is empty");
  check_error(submit(write("text.so", "plain text")), "not a shared library");
  check_error(submit(rt_program()), "it is an executable");
  check_error(submit(write("short.so", library.substr(0, 2000))), "it is cut short");
  constexpr size_t machine_offset = 18;
  library[machine_offset] = 21;
  check_error(submit(write("foreign.so", library)), "built for PowerPC");
}

TEST_CASE_FIXTURE(Head, "a node's flags are an error when a cluster is running") {
  check_error(rt(errand({"exit", "0"}, {"--num-cpus", "1"})), "--num-cpus can only shape a private cluster");
}

TEST_CASE_FIXTURE(Head, "RT_ADDRESS names another home's cluster, which needs its token") {
  const Environment there{{"RT_ADDRESS", json({"status"})["address"].text()}};
  const Sandbox visitor;
  check_error(visitor.rt(errand({"exit", "0"}), there), "token");
  visitor.write("home/token", std::string(64, '0'));
  check_error(visitor.rt(errand({"exit", "0"}), there), "wrong token");
  check_error(visitor.rt({"status"}, there), "wrong token");
  visitor.write("home/token", read_file(home() + "/token"));
  CHECK(visitor.rt(errand({"exit", "5"}), there).status == 5);
  CHECK(contains(visitor.rt({"job", "list"}, there).out, "failed"));
  REQUIRE(rt({"stop"}).status == 0);
  check_error(visitor.rt(errand({"exit", "0"}), there), "refused");
}

}  // namespace
}  // namespace rt::test
