#include <fmt/core.h>

#include "base/text.hpp"
#include "client.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

const std::string sampler = "rt submit " SAMPLER;

std::string until_exists(const std::string& path) {
  return fmt::format("until [ -e {} ]; do sleep 0.05; done", path);
}

TEST_CASE_FIXTURE(Dashboard,
                  "an entrypoint is a shell line, and its details are kept, but not its variables") {
  const std::string id = submit("echo \"$SECRET\" | rev; echo oops >&2; exit 3", Json::parse(R"({
      "submission_id": "mine", "metadata": {"who": "<me>"}, "runtime_env": {"env_vars": {"SECRET": "a=b $c"}}})"));
  const Json job = await_end(id);
  CHECK(id == "mine");
  CHECK(job["status"].text() == "FAILED");
  CHECK(job["driver_exit_code"].integer() == 3);
  CHECK(job["metadata"]["who"].text() == "<me>");
  CHECK(job["message"].text().ends_with(logs(id)));
  CHECK(contains(logs(id), "c$ b=a\n"));
  CHECK(contains(logs(id), "oops\n"));
  CHECK_FALSE(contains(job.dump(), "a=b"));

  restart("rt-control");
  CHECK(get("/api/jobs/mine").dump() == job.dump());
  CHECK(get("/api/jobs/1").dump() == job.dump());
  const std::string again = R"({"entrypoint": "true", "submission_id": "mine"})";
  CHECK(call("POST /api/jobs/", again).status == 409);
  CHECK(call("POST /api/jobs/mine/stop").json().dump() == R"({"stopped":false})");
  CHECK(call("DELETE /api/jobs/mine").json().dump() == R"({"deleted":true})");
  CHECK(call("GET /api/jobs/mine").status == 404);
  CHECK(call("POST /api/jobs/", again).status == 200);
}

TEST_CASE_FIXTURE(Dashboard, "a submission that makes no sense is refused, with the field at fault") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("entrypoint": 7)", "entrypoint"},
      {R"("entrypoint": " ")", "entrypoint"},
      {R"("entrypoint": "a\u0000b")", "NUL"},
      {R"("submission_id": "a/b")", "submission_id"},
      {R"("metadata": {"a": 1})", "metadata.a"},
      {R"("runtime_env": {"pip": ["numpy"]})", "pip"},
      {R"("runtime_env": {"working_dir": "gcs://../token.zip"})", "working_dir"},
      {R"("runtime_env": {"env_vars": {"A=B": "c"}})", "env_vars"},
      {R"("entrypoint_num_cpus": -1)", "entrypoint_num_cpus"},
      {R"("entrypoint_memory": "1G")", "entrypoint_memory"},
      {R"("entrypoint_resources": [])", "entrypoint_resources"},
      {R"("metadata": )" + std::string(50'000, '[') + std::string(50'000, ']'), "nested"},
      {"...", "JSON"}};
  for (const auto& each : cases) {
    const Reply reply = call("POST /api/jobs/", R"({"entrypoint": "true", )" + each.first + "}");
    CHECK(reply.status == 400);
    CHECK_MESSAGE(contains(reply.body, each.second), reply.body);
  }
  CHECK(get("/api/jobs/").items().empty());
}

TEST_CASE_FIXTURE(Dashboard,
                  "an entrypoint runs on through restarts of the dashboard and the control store") {
  const std::string id = submit("echo before; " + until_exists(path("go")) + "; " + sampler);
  await_output(id, "before");
  restart("rt-dashboard");
  Connection follower = tail(id);
  restart("rt-control");
  CHECK(call("DELETE /api/jobs/" + id).status == 409);
  write("go", "");
  CHECK(join(follower.receive_frames(), "") == "before\njob 1 squares 7 to 49\n");
  CHECK(get("/api/jobs/" + id)["status"].text() == "SUCCEEDED");
}

TEST_CASE_FIXTURE(Dashboard, "each frame of a log is whole UTF-8, however the job writes") {
  const std::string id = submit(R"(printf 'a\xe2\x82'; )" + until_exists(path("go")) +
                                R"(; printf '\xac\xff'; yes € | tr -d '\n' | head -c 6000001)");
  Connection follower = tail(id);
  await_output(id, "a");
  write("go", "");
  const Words frames = follower.receive_frames();
  std::string expected = "a€\uFFFD";
  for (int i = 0; i < 2'000'000; ++i) expected += "€";
  CHECK((join(frames, "") == expected + "\uFFFD"));
  for (const std::string& frame : frames) {
    CHECK(frame.size() < 4 << 20);
    CHECK((frame[0] & 0xc0) != 0x80);
  }
}

TEST_CASE("all that an entrypoint submits, at once or in turn, is one job") {
  const Dashboard dashboard({"--max-running-jobs", "1"});
  const std::string id = dashboard.submit(fmt::format("{0} & {0}; wait; {0} | tr a-z A-Z", sampler));
  CHECK(dashboard.await_end(id)["status"].text() == "SUCCEEDED");
  CHECK(dashboard.logs(id) == "job 1 squares 7 to 49\njob 1 squares 7 to 49\nJOB 1 SQUARES 7 TO 49\n");
  CHECK(dashboard.rt({"job", "logs", "1"}).out == dashboard.logs(id));
  CHECK(dashboard.get("/api/jobs/").items().size() == 1);
  const Json jobs = dashboard.json({"job", "list"});
  REQUIRE(jobs.items().size() == 1);
  CHECK(jobs.items()[0]["submission_id"].text() == id);
  CHECK(jobs.items()[0]["tasks"]["finished"].integer() == 3);
  const Json tasks = dashboard.json({"list", "tasks", "--job", "1"});
  CHECK(tasks.items().size() == 3);
  for (const Json& task : tasks.items()) CHECK(task["job"].integer() == 1);
  CHECK(dashboard.get("/api/rt/functions?job=1").items().at(0)["finished"].integer() == 3);
  CHECK(contains(dashboard.get("/api/rt/jobs/1/runs").dump(), "squares"));
}

TEST_CASE_FIXTURE(Dashboard, "what an entrypoint submits to another cluster is a job of that one") {
  const Head other;
  const std::string id = submit(fmt::format("RT_HOME={} {}", other.home(), sampler));
  CHECK(await_end(id)["status"].text() == "SUCCEEDED");
  CHECK(job_status(other, 1)["tasks"]["finished"].integer() == 1);
  CHECK(job_status(*this, 1)["tasks"]["finished"].integer() == 0);
}

TEST_CASE_FIXTURE(Dashboard, "stopping an entrypoint warns its processes, and leaves none") {
  Json fields = Json::object();
  std::string stubborn;
  SUBCASE("beside the driver") { stubborn = "(trap '' TERM; sleep 600) & "; }
  SUBCASE("in an actor") { fields.set("entrypoint_num_cpus", 0.1); }
  const std::string id =
      submit(stubborn + "(trap 'sleep 0.1; echo tidied; exit' TERM; sleep 600 & wait) & rt submit " ERRAND
                        " -- daemon",
             fields);
  await_output(id, "waiting");
  CHECK(call("POST /api/jobs/" + id + "/stop").json().dump() == R"({"stopped":true})");
  CHECK(get("/api/jobs/" + id)["status"].text() == "STOPPED");
  CHECK(contains(logs(id), "tidied"));
  for (const char* name : {"sleep", "bash", "rt"}) CHECK_MESSAGE(processes_named(name).empty(), name);
  CHECK(json({"status"})["workers"].integer() == 0);
}

TEST_CASE_FIXTURE(Dashboard,
                  "an entrypoint holds its resources, on a node that has them, and waits for them") {
  const Node far =
      add_node(*this, "far", {"--resources", "licence=1", "--num-gpus", "1", "--labels", "zone=b"});
  const Json needs = Json::parse(
      R"({"entrypoint_resources": {"licence": 1}, "entrypoint_num_gpus": 1, "entrypoint_label_selector": {"zone": "b"}})");
  const std::string first =
      submit("echo $RT_HOME $CUDA_VISIBLE_DEVICES; " + until_exists(path("go")) + "; " + sampler, needs);
  await_output(first, far.home() + " 0\n");
  const std::string second = submit("true", needs);
  CHECK(get("/api/jobs/" + second)["status"].text() == "PENDING");
  CHECK(wait_until([&] { return contains(get("/api/jobs/" + second)["message"].text(), "licence"); }));
  CHECK(get("/api/jobs/" + first)["status"].text() == "RUNNING");
  write("go", "");
  CHECK(await_end(first)["status"].text() == "SUCCEEDED");
  CHECK(await_end(second)["status"].text() == "SUCCEEDED");
  CHECK(logs(first) == far.home() + " 0\njob 1 squares 7 to 49\n");
  CHECK(get("/api/jobs/").items().size() == 2);
  CHECK(contains(get("/api/rt/jobs/1/runs").dump(), "squares"));
  REQUIRE(call("DELETE /api/jobs/" + first).status == 200);
  CHECK(wait_until([&] { return get("/api/rt/runs").items().empty(); }));
}

TEST_CASE("an entrypoint that no node could run fails, and says what it needs") {
  const Dashboard dashboard({"--unschedulable-grace", "0.1"});
  const Json job =
      dashboard.await_end(dashboard.submit("true", Json::object().set("entrypoint_num_cpus", 9999)));
  CHECK(job["status"].text() == "FAILED");
  CHECK_MESSAGE(contains(job["message"].text(), "9999 CPUs"), job.dump());
}

TEST_CASE_FIXTURE(Dashboard, "a job from `rt submit` is a driver to Ray's clients") {
  Process submitter = start_waiting_job(*this);
  const Json job = get("/api/jobs/").items().at(0);
  CHECK(job["type"].text() == "DRIVER");
  CHECK(job["entrypoint"].text() == ERRAND " wait");
  CHECK(logs(job["job_id"].text()) == "waiting\n");
  CHECK(call("POST /api/jobs/1/stop").json()["stopped"].boolean());
  CHECK(submitter.wait().status != 0);
}

}  // namespace
}  // namespace rt::test
