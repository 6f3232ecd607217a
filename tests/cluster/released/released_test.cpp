// What users have: an installation, and what they built and stored with an earlier release. The files in 0.1
// never change.
#include <filesystem>

#include "support/checks.hpp"
#include "support/sandbox.hpp"

namespace rt::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* adult = RT_DEPS_DIR "/adult/adult.data";
const std::string here = RT_SOURCE_DIR "/tests/cluster/released/";

TEST_CASE_FIXTURE(Sandbox, "the examples as they were built with release 0.1 still run") {
  for (const std::string& job : {here + "0.1/hello", here + "0.1/allreduce", here + "0.1/await"})
    CHECK(check_success(rt({"submit", job + ".so", "--num-cpus", "4"})).out == read_file(job + ".out"));
}

TEST_CASE_FIXTURE(Sandbox,
                  "a model folder of release 0.1 predicts as it did, and a newer one is refused and left") {
  fs::copy(here + "0.1/model", path("model"));
  const Words predict{"predict", "model", here + "0.1/rows.csv"};
  CHECK(check_success(rt(predict)).out == read_file(here + "0.1/predictions.csv"));

  const std::string heading = read_file(path("model/model.rt"));
  const std::string newer = "rt-model 2" + heading.substr(heading.find('\n'));
  write("model/model.rt", newer);
  check_failure(rt(predict), {"newer"});
  CHECK(read_file(path("model/model.rt")) == newer);
}

TEST_CASE_FIXTURE(Sandbox, "a project of its own builds jobs against an installation that was moved") {
  check_success(run({CMAKE, "--install", RT_BUILD_DIR, "--prefix", path("first")}));
  fs::rename(path("first"), path("moved"));
  for (const char* file : {"man/man1/rt.1", "bash-completion/completions/rt"})
    CHECK(contains(read_file(path("moved/share/") + file), "federate"));
  check_success(
      run({CMAKE, "-S", here + "project", "-B", path("build"), "-DCMAKE_PREFIX_PATH=" + path("moved")}));
  check_success(run({CMAKE, "--build", path("build")}, {}, 5min));

  const std::string installed = path("moved/bin/rt");
  CHECK(check_success(run({installed, "submit", "build/hello.so"}, options())).out == "2411\n");
  check_says(
      check_success(run({installed, "submit", "build/bagging.so", "--", adult, "c15"}, options(), 5min)),
      "0.8");

  const std::string needed =
      check_success(run({"ldd", path("build/hello.so"), path("moved/lib/rt/rt-worker")})).out;
  CHECK(contains(needed, "librt_api"));
  for (const char* library : {"torch", "lightgbm", "xgboost", "gomp", "hdf5", "gloo"})
    CHECK_MESSAGE(!contains(needed, library), needed);
}

}  // namespace
}  // namespace rt::test
