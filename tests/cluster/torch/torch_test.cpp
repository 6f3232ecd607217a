#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>

#include "support/sandbox.hpp"

namespace rt::test {
namespace {

const std::string fashion = RT_BUILD_DIR "/examples/fashion.so";

bool has_images() {
  const bool has = ::access("/usr/share/datasets/fashion-mnist", R_OK) == 0;
  if (!has) std::puts("SKIPPED: training the example, which needs the package dataset-fashion-mnist");
  return has;
}

TEST_CASE_FIXTURE(Sandbox, "data-parallel training passes its suite") {
  const Result result = rt({"submit", SUITE}, {}, 5 * patience);
  INFO(result);
  CHECK(result.status == 0);
  CHECK(contains(result.out, "Status: SUCCESS!"));
}

TEST_CASE_FIXTURE(Sandbox, "the example learns when one of three workers is killed and another joins") {
  if (!has_images()) return;
  start_head({"--num-cpus", "3", "--system-cpus", "0"});
  Process job = rt_in_background({"submit", fashion, "--", "200", "3", "3"});
  REQUIRE(job.wait_for_output("step 0: 3 workers"));
  const auto pid = static_cast<pid_t>(json({"list", "actors"}).items().at(1)["pid"].integer());
  REQUIRE(pid > 0);
  ::kill(pid, SIGKILL);
  const Result result = job.wait(5 * patience);
  INFO(result);
  REQUIRE(result.status == 0);
  CHECK(occurrences(result.out + result.err, ": 3 workers") == 2);
  CHECK(std::stod(result.out.substr(result.out.rfind(' '))) > 0.8);
}

TEST_CASE_FIXTURE(Sandbox, "the example names a file that it cannot use") {
  const auto error = [&] { return rt({"submit", fashion, "--", "1", "1", "1", path()}).err; };
  CHECK(contains(error(), "install dataset-fashion-mnist"));
  for (const char* set : {"train", "t10k"})
    write(set + std::string("-images-idx3-ubyte.gz"), "no images here");
  CHECK(contains(error(), "is not an IDX file"));
}

TEST_CASE_FIXTURE(Sandbox,
                  "rt build adds libtorch to a job that includes its header, and says when there is none") {
  write("plain.cpp", "// #include <rt/torch.hpp>\n");
  CHECK_FALSE(contains(rt({"build", "--show-command", "plain.cpp"}).out, "torch"));
  write("job.cpp", "# include <rt/torch.hpp>\n");
  CHECK(contains(rt({"build", "--show-command", "plain.cpp", "job.cpp"}).out, "-ltorch_cpu"));
  CHECK(contains(rt({"build", "job.cpp"}, {{"RT_TORCH_DIR", path()}}).err, "there is none in " + path()));
  write("own/include/torch/csrc/api/include/torch/torch.h", "");
  write("own/lib/libtorch_cuda.so", "");
  const std::string command = rt({"build", "--show-command", "job.cpp"}, {{"RT_TORCH_DIR", path("own")}}).out;
  CHECK(contains(command, "-rpath," + path("own/lib")));
  CHECK(contains(command, "-ltorch_cuda"));
}

}  // namespace
}  // namespace rt::test
