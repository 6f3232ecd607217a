#include <regex>

#include "cluster/jobs.hpp"

using namespace rt::test;

TEST_CASE("what a task printed just before it failed arrives, and so does the cause, once") {
  const Sandbox box;
  for (const auto& [name, cause] :
       {std::pair{"throw", "it went wrong"}, {"abort", "SIGABRT"}, {"segfault", "SIGSEGV"}}) {
    const Result result = box.rt(scenario(name));
    INFO(result);
    CHECK(result.status == 1);
    CHECK(std::regex_match(result.out, std::regex(R"(\(last_words pid=\d+ node=\S+\) about to fail\n)")));
    CHECK(contains(result.err, ") on stderr too\n"));
    CHECK(occurrences(result.err, cause) == 1);
    CHECK(contains(result.err, "scenarios.cpp:"));
  }
}

TEST_CASE("a driver that crashes gives its signal's status and a backtrace") {
  const Result result = Sandbox().rt(scenario("driver-segfault"));
  INFO(result);
  CHECK(result.status == 139);
  CHECK(result.out == "about to fail");
  CHECK(contains(result.err, "`main` was killed by SIGSEGV"));
  CHECK(contains(result.err, "last_words"));
}

TEST_CASE("an error that nothing reads is reported, and one that was read is not") {
  const Result result = Sandbox().rt(scenario("unread"));
  INFO(result);
  CHECK(occurrences(result.err, "nothing read this error") == 1);
  CHECK(contains(result.err, "error: `last_words` threw"));
}

TEST_CASE("the driver's output arrives byte for byte") {
  CHECK(Sandbox().rt(scenario("bytes")).out == std::string("a\0b\r\n\xff no end", 13));
}

TEST_CASE("each line has the function that printed it, and identical lines are folded") {
  const Sandbox box;
  const Result result = box.rt(scenario("speak"));
  INFO(result);
  CHECK(std::regex_search(result.out, std::regex(R"(\(Speaker::first [^)]*\) from the first)")));
  CHECK(std::regex_search(result.out, std::regex(R"(\(Speaker::second [^)]*\) from the second)")));
  CHECK(occurrences(result.out, "all together") < 6);
  CHECK(occurrences(box.rt(scenario("speak", {"--no-fold"})).out, "all together") == 6);
}

TEST_CASE("an impossible request is reported long before it fails") {
  const Sandbox box;
  const Process job = box.rt_in_background(scenario("impossible", {"--unschedulable-grace", "1000"}));
  CHECK(job.wait_for_output("999 GPUs", std::chrono::seconds(10)));
  CHECK(contains(job.err(), "largest node"));
  CHECK(job.running());
}

TEST_CASE("workers start in the submitter's folder with its environment, whose thread counts stand") {
  const Sandbox box;
  box.start_head();
  box.write("here.txt", "local\n");
  const Environment environment{
      {"FLAVOUR", "mint"}, {"OMP_NUM_THREADS", "5"}, {"LD_LIBRARY_PATH", "/opt/mine"}};
  CHECK(box.rt(scenario("surroundings"), environment).out == "mint 5 /opt/mine local\n");
}
