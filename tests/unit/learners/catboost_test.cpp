// The child process that CatBoost trains in.
#include "models.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace rt::learn::test {
namespace {

/// The first child of a process's main thread, or 0.
pid_t child_of(pid_t parent) {
  const std::string id = std::to_string(parent);
  pid_t child = 0;
  std::ifstream("/proc/" + id + "/task/" + id + "/children") >> child;
  return child;
}

TEST_CASE("CatBoost's process dies with its parent") {
  Split split(synthetic_csv(Problem::binary, 100));
  const pid_t parent = fork();
  if (parent == 0) {
    FitRequest request = split.request();
    request.on_progress = [](const FitProgress&) { raise(SIGSTOP); };
    try {
      BuiltIn{"CatBoost"}.fit(request);
    } catch (const Error&) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(parent, &status, WUNTRACED);
  REQUIRE(WIFSTOPPED(status));
  const pid_t python = child_of(parent);
  pollfd ended{.fd = static_cast<int>(syscall(SYS_pidfd_open, python, 0)), .events = POLLIN};
  // Stopped, it cannot notice that its socket closes, just as in the middle of a long round.
  if (python > 0) kill(python, SIGSTOP);
  kill(parent, SIGKILL);
  waitpid(parent, &status, 0);
  REQUIRE(ended.fd >= 0);
  CHECK(poll(&ended, 1, 30'000) == 1);
  close(ended.fd);
}

TEST_CASE("the death of CatBoost's process is an error, and an error leaves no process") {
  Split split(synthetic_csv(Problem::binary, 100));
  FitRequest request = split.request();
  int signal = SIGTERM;
  request.on_progress = [&](const FitProgress&) {
    const pid_t python = child_of(getpid());
    REQUIRE(python > 0);
    kill(python, signal);
  };
  CHECK_REFUSED(BuiltIn{"CatBoost"}.fit(request), "CatBoost failed: its process ended with signal 15");
  signal = SIGKILL;
  CHECK_THROWS_AS(BuiltIn{"CatBoost"}.fit(request), std::bad_alloc);
  request.on_progress = [](const FitProgress&) { throw Error("enough"); };
  CHECK_REFUSED(BuiltIn{"CatBoost"}.fit(request), "enough");
  CHECK(child_of(getpid()) == 0);
}

TEST_CASE("what CatBoost refuses is told in its own words") {
  Split split(synthetic_csv(Problem::binary, 100));
  const BuiltIn model{"CatBoost", {{"bootstrap_type", "Bayesian"}, {"subsample", "0.5"}}};
  CHECK_REFUSED(model.fit(split.request()), "subsample");
}

TEST_CASE("CatBoost stops by each metric, and its model predicts without Python") {
  const BuiltIn model = quick({"CatBoost"});
  const std::vector<std::pair<Problem, Metric>> cases{{Problem::binary, Metric::balanced_accuracy},
                                                      {Problem::binary, Metric::f1},
                                                      {Problem::multiclass, Metric::f1},
                                                      {Problem::multiclass, Metric::mcc},
                                                      {Problem::regression, Metric::mae},
                                                      {Problem::regression, Metric::r2}};
  const std::string python = std::getenv("RT_CATBOOST_PYTHON");
  for (const auto& [problem, metric] : cases) {
    INFO(to_string(metric));
    Split split(synthetic_csv(problem, 200));
    split.metric = metric;
    const std::vector<std::byte> bytes = model.fit(split.request());
    setenv("RT_CATBOOST_PYTHON", "/bin/false", 1);
    CHECK(split.score_of(split.predict(model, bytes), metric) == doctest::Approx(*split.progress.best_score));
    CHECK_REFUSED(model.fit(split.request()), "CatBoost is not installed");
    setenv("RT_CATBOOST_PYTHON", python.c_str(), 1);
  }
}

}  // namespace
}  // namespace rt::learn::test
