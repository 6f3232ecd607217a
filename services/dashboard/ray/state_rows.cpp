// rt's rows with the keys and states that Ray's client insists on. What rt does not record is null.
#include <map>

#include "ray/ray.hpp"
#include "service/sockets.hpp"

namespace rt::dashboard {
namespace {

using Names = std::map<std::string, const char*>;

const char* translate(const Names& names, const std::string& name, const char* otherwise) {
  const auto found = names.find(name);
  return found == names.end() ? otherwise : found->second;
}

/// Ray's ids are strings. rt has 0 or an empty string where there is none.
Json id_of(const Json& id) {
  if (id.is<int64_t>()) return id.integer() == 0 ? Json() : Json(std::to_string(id.integer()));
  return id.is_null() || id.text().empty() ? Json() : id;
}

Json unless_zero(const Json& number, int64_t divisor = 1) {
  return number.is_null() || number.integer() == 0 ? Json() : Json(number.integer() / divisor);
}

const char* task_state(const Json& task) {
  const std::string& state = task["state"].text();
  if (state == "running") return task["detail"].text() == "blocked in get" ? "RUNNING_IN_RAY_GET" : "RUNNING";
  if (state != "pending") return state == "failed" ? "FAILED" : "FINISHED";
  if (!id_of(task["waits_for"]).is_null()) return "PENDING_ARGS_AVAIL";
  if (task["kind"].text() == "method") return "PENDING_ACTOR_TASK_ORDERING_OR_CONCURRENCY";
  return task["pid"].integer() != 0 ? "SUBMITTED_TO_WORKER" : "PENDING_NODE_ASSIGNMENT";
}

Json error_type(const Json& task) {
  static const Names types{{"WorkerCrashed", "WORKER_DIED"},
                           {"ActorDied", "ACTOR_DIED"},
                           {"ObjectLost", "OBJECT_LOST"},
                           {"Cancelled", "TASK_CANCELLED"},
                           {"Timeout", "TASK_CANCELLED"},
                           {"Unschedulable", "TASK_UNSCHEDULABLE_ERROR"},
                           {"Deadlock", "TASK_UNSCHEDULABLE_ERROR"},
                           {"OutOfMemory", "OUT_OF_MEMORY"},
                           {"OutOfDisk", "OUT_OF_DISK_ERROR"}};
  const Json& type = task["error_type"];
  return type.is_null() ? Json() : Json(translate(types, type.text(), "TASK_EXECUTION_EXCEPTION"));
}

}  // namespace

Json ray_node(const Json& node) {
  const std::string& state = node["state"].text();
  Json total = Json(node["resources"]).set("CPU", node["cpus"]).set("memory", node["memory_bytes"]);
  if (node["gpus"].number() > 0) total.set("GPU", node["gpus"]);
  return Json::object()
      .set("node_id", id_of(node["id"]))
      .set("node_ip", service::Endpoint::parse(node["address"].text()).host)
      .set("is_head_node", node["head"])
      .set("state", state == "dead" ? "DEAD" : "ALIVE")
      .set("state_message", state == "dead"       ? node["cause"]
                            : state == "draining" ? node["state"]
                                                  : Json())
      .set("node_name", node["name"])
      .set("resources_total", std::move(total))
      .set("labels", node["labels"]);
}

Json ray_actor(const Json& actor) {
  static const Names states{{"alive", "ALIVE"}, {"dead", "DEAD"}};
  const std::string& state = actor["state"].text();
  const bool has_restarted = actor["restarts"].integer() > 0;
  return Json::object()
      .set("actor_id", actor["id"])
      .set("class_name", actor["class"])
      .set("state", translate(states, state, has_restarted ? "RESTARTING" : "PENDING_CREATION"))
      .set("job_id", id_of(actor["job"]))
      .set("name", actor["name"])
      .set("node_id", actor["pid"].integer() == 0 ? Json() : id_of(actor["node"]))
      .set("pid", unless_zero(actor["pid"]))
      .set("ray_namespace", Json())
      .set("death_cause", state == "dead" ? Json::object().set("error_message", actor["detail"]) : Json())
      .set("num_restarts", actor["restarts"]);
}

Json ray_task(const Json& task) {
  constexpr int64_t us_per_ms = 1000;
  return Json::object()
      .set("task_id", task["id"])
      .set("attempt_number", task["attempt"])
      .set("name", task["name"])
      .set("state", task_state(task))
      .set("job_id", id_of(task["job"]))
      .set("actor_id", id_of(task["actor"]))
      .set("type", task["kind"].text() == "method" ? "ACTOR_TASK" : "NORMAL_TASK")
      .set("func_or_class_name", task["function"])
      .set("parent_task_id", "")
      .set("node_id", task["pid"].integer() == 0 ? Json() : id_of(task["worker_node"]))
      .set("worker_id", Json())
      .set("worker_pid", unless_zero(task["pid"]))
      .set("error_type", error_type(task))
      .set("language", "CPP")
      .set("start_time_ms", unless_zero(task["start_us"], us_per_ms))
      .set("end_time_ms", unless_zero(task["end_us"], us_per_ms))
      .set("error_message", task["error"]);
}

Json ray_group(const Json& group) {
  static const Names states{{"pending", "PENDING"}, {"ready", "CREATED"}};
  return Json::object()
      .set("placement_group_id", group["id"])
      .set("name", group["name"])
      .set("creator_job_id", id_of(group["job"]))
      .set("state", translate(states, group["state"].text(), "REMOVED"))
      .set("stats", Json::object()
                        .set("kind", group["kind"])
                        .set("resources", group["resources"])
                        .set("scheduling_state", group["detail"]));
}

}  // namespace rt::dashboard
