// Ray's own client, unmodified, as `scripts/setup --test` installs it.
#include <filesystem>

#include "client.hpp"

namespace rt::test {
namespace {

/// Python starts slowly on a busy machine, and compiles all that it imports the first time.
constexpr Duration time_for_python = 3 * patience;

struct RayUser : Dashboard {
  RayUser() {
    std::filesystem::copy_file(SAMPLER, path("job.cpp.so"));
    write(".rayignore", "home\ntmp\n");
  }

  Process start(const Words& arguments, Environment environment = {}) const {
    environment.insert({{"RAY_ADDRESS", url},
                        {"RAY_API_SERVER_ADDRESS", std::nullopt},
                        {"RAY_AUTH_MODE", "token"},
                        {"RAY_AUTH_TOKEN", std::nullopt},
                        {"RAY_AUTH_TOKEN_PATH", home() + "/http-token"},
                        {"RAY_USAGE_STATS_ENABLED", "0"},
                        {"no_proxy", "*"},
                        {"PYTHONUNBUFFERED", "1"}});
    return Process(joined({RT_DEPS_DIR "/ray/bin/python", "-m", "ray.scripts.scripts"}, arguments),
                   options(environment));
  }
  Result ray(const Words& arguments, const Environment& environment = {}) const {
    return start(arguments, environment).wait(time_for_python);
  }
  /// It must succeed, and say this.
  void check_says(const Words& arguments, const Words& parts) const {
    const Result result = ray(arguments);
    INFO(arguments.at(1), result);
    CHECK(result.status == 0);
    for (const std::string& part : parts) CHECK_MESSAGE(contains(result.out, part), part);
  }
};

TEST_CASE_FIXTURE(RayUser, "Ray's client submits a job, and lists, reads and deletes it") {
  check_says(
      {"job", "submit", "--submission-id", "one", "--working-dir", ".", "--", "rt", "submit", "job.cpp.so"},
      {"job 1 squares 7 to 49\n", "Job 'one' succeeded"});
  check_says({"job", "status", "one"}, {"Job 'one' succeeded"});
  check_says({"job", "logs", "one"}, {"job 1 squares 7 to 49\n"});
  REQUIRE(rt(errand({"exit", "0"})).status == 0);
  const Result listed = ray({"job", "list"});
  CHECK_MESSAGE(occurrences(listed.out, "JobDetails(") == 2, listed);
  CHECK(contains(listed.out, "entrypoint='rt submit job.cpp.so'"));
  CHECK(contains(listed.out, "JobType.DRIVER"));
  check_says({"job", "delete", "one"}, {"deleted successfully"});
  CHECK(json({"job", "list"}).items().size() == 1);
}

TEST_CASE_FIXTURE(RayUser, "Ray's client lists a running job's work, follows its log, and stops it") {
  check_says({"job", "submit", "--submission-id", "one", "--no-wait", "--working-dir", ".", "--", "rt",
              "submit", "job.cpp.so", "--", "wait"},
             {"submitted successfully"});
  Process follower = start({"job", "logs", "-f", "one"});
  REQUIRE(follower.wait_for_output("waiting\n", time_for_python));
  check_says({"list", "nodes"}, {"Total: 1", "ALIVE", "CPU"});
  check_says({"list", "actors", "--detail"}, {"class_name: Keeper", "state: ALIVE", "job_id: '1'"});
  check_says({"list", "tasks", "--filter", "state!=FINISHED"}, {"Total: 3", "explode", "PENDING_ARGS_AVAIL"});
  check_says({"list", "placement-groups"}, {"held", "CREATED"});
  check_says({"job", "stop", "one"}, {"Job 'one' was stopped"});
  const Result followed = follower.wait(time_for_python);
  CHECK_MESSAGE(followed.status == 0, followed);
  CHECK(contains(followed.out, "Job 'one' was stopped"));
  CHECK(json({"status"})["workers"].integer() == 0);
}

TEST_CASE_FIXTURE(RayUser,
                  "Ray's client exits with 1 for a failed job, here one whose library .gitignore left out") {
  write(".gitignore", "*.so\n");
  const Result result = ray({"job", "submit", "--working-dir", ".", "--", "rt", "submit", "job.cpp.so"});
  INFO(result);
  CHECK(result.status == 1);
  CHECK(contains(result.out + result.err, "failed"));
  CHECK(contains(result.out, "Its last output was:\nerror: cannot read job.cpp.so"));
  CHECK(contains(result.out, "RAY_RUNTIME_ENV_IGNORE_GITIGNORE=1"));
}

TEST_CASE_FIXTURE(RayUser, "Ray's client is refused without the token") {
  const Result result = ray({"job", "submit", "--", "true"}, {{"RAY_AUTH_MODE", "disabled"}});
  CHECK(result.status != 0);
  CHECK_MESSAGE(contains(result.err, "AuthenticationError"), result);
  CHECK(get("/api/jobs/").items().empty());
}

TEST_CASE_FIXTURE(Dashboard, "a validator accepts the OpenAPI description") {
  const Result result = run({RT_DEPS_DIR "/ray/bin/python", "-m", "openapi_spec_validator",
                             write("openapi.json", call("GET /api/openapi.json").body)});
  CHECK_MESSAGE(result.status == 0, result);
}

}  // namespace
}  // namespace rt::test
