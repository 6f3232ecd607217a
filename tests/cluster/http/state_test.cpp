#include "base/text.hpp"
#include "client.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

std::string where(const std::string& key, const std::string& predicate, const std::string& value) {
  return "&filter_keys=" + key + "&filter_predicates=" + predicate + "&filter_values=" + value;
}

/// One column of a list, with spaces between the values.
std::string column(const Dashboard& dashboard, const std::string& list, const char* key) {
  const Json reply = dashboard.get("/api/v0/" + list);
  Words values;
  for (const Json& row : reply["data"]["result"]["result"].items()) values.push_back(row[key].text());
  return join(values, " ");
}

TEST_CASE_FIXTURE(Dashboard, "Ray's lists have Ray's states, and take filters and a limit") {
  await_output(submit("rt submit " SAMPLER " -- wait"), "waiting");
  const auto tasks = [&](const std::string& filters, const char* key) {
    return column(*this, "tasks?timeout=9" + filters, key);
  };
  CHECK(wait_until(
      [&] { return tasks("", "state") == "RUNNING PENDING_ARGS_AVAIL FAILED FINISHED FINISHED FINISHED"; }));
  CHECK(tasks(where("state", "%3D", "failed"), "error_type") == "TASK_EXECUTION_EXCEPTION");
  CHECK(tasks(where("name", "%3D", "square") + where("state", "%21%3D", "FINISHED"), "state") ==
        "PENDING_ARGS_AVAIL");
  CHECK(tasks(where("type", "%3D", "ACTOR_TASK") + where("job_id", "%3D", "1"), "node_id") == "1 1");
  CHECK(tasks(where("job_id", "%3D", "77"), "name").empty());
  CHECK(tasks(where("task_id", "%3D", tasks("&limit=1", "task_id")), "name") == "sleep_on");
  CHECK(get("/api/v0/tasks?limit=2")["data"]["result"]["num_filtered"].integer() == 6);
  CHECK(column(*this, "actors?" + where("state", "%3D", "ALIVE"), "name") == "keeper");
  CHECK(column(*this, "placement_groups", "state") == "CREATED");
  CHECK(column(*this, "jobs", "status") == "RUNNING");

  for (const std::string& query : {where("colour", "%3D", "red"), where("state", "%3C", "x"),
                                   std::string("filter_keys=state"), std::string("limit=10001")}) {
    const Reply reply = call("GET /api/v0/tasks?" + query);
    CHECK(reply.status == 400);
    CHECK_FALSE(reply.json()["result"].boolean());
  }
}

TEST_CASE_FIXTURE(Dashboard, "a node that has left is dead to Ray's clients, with the cause") {
  const Node far = add_node(*this, "far");
  REQUIRE(rt({"drain", "far"}).status == 0);
  CHECK(column(*this, "nodes", "state") == "ALIVE DEAD");
  CHECK(column(*this, "nodes?" + where("is_head_node", "%3D", "False"), "state_message") == "it was drained");
}

}  // namespace
}  // namespace rt::test
