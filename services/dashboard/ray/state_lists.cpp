// Ray's state lists, made of rt's own.
#include <fmt/core.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "ray/ray.hpp"
#include "ray/state_query.hpp"

namespace rt::dashboard {
namespace {

using routes::Response;
using routes::Routes;

/// Rows in Ray's form, before they are filtered.
struct Found {
  Json::Array rows;
  /// How many the nodes had beside these.
  size_t left_out = 0;
  /// The nodes applied every filter, so those match too.
  bool is_filtered = false;
  std::string silent_nodes;
  std::string dropped;
};

struct Listing {
  std::string name;
  /// What may be filtered on. The first is the row's id, and the second its job's or its own name.
  std::vector<std::string> keys;
  std::function<kj::Promise<Found>(const StateQuery&)> find;
};

Response envelope(unsigned status, std::string_view message, Json result) {
  Response response =
      routes::json_response(Json::object()
                                .set("result", status == 200)
                                .set("msg", message)
                                .set("data", Json::object().set("result", std::move(result))));
  response.status = status;
  return response;
}

Response filtered(Found found, const StateQuery& query) {
  const size_t total = found.rows.size() + found.left_out;
  const size_t examined = found.is_filtered ? total : found.rows.size();
  std::erase_if(found.rows, [&](const Json& row) { return !query.takes(row); });
  const size_t matching = found.is_filtered ? total : found.rows.size();
  found.rows.resize(std::min(found.rows.size(), query.limit()));
  const bool is_whole = found.dropped.empty() || found.dropped == "0";
  return envelope(
      200, "",
      Json::object()
          .set("total", total)
          .set("num_after_truncation", examined)
          .set("num_filtered", matching)
          .set("result", std::move(found.rows))
          .set("partial_failure_warning",
               found.silent_nodes.empty() ? "" : "These nodes did not answer: " + found.silent_nodes)
          .set("warnings", is_whole ? Json() : Json::Array{found.dropped + " tasks have left the history."}));
}

Json body_of(const Response& response) {
  Json body = Json::parse(response.body);
  if (response.status != 200) throw Failure(body["error"].text());
  return body;
}

kj::Promise<Found> find_nodes(Routes& cluster) {
  return cluster.handle({"GET", {"api", "rt", "nodes"}}).then([](const Response& response) {
    Found found;
    const Json nodes = body_of(response);
    for (const Json& node : nodes.items()) found.rows.push_back(ray_node(node));
    return found;
  });
}

/// Lets the nodes apply the filters that they can, so that these reach past the bound on rows.
routes::Request narrowed(const std::string& kind, const StateQuery& query,
                         const std::vector<std::string>& keys) {
  routes::Request request{"GET", {"api", "rt", kind}, {{"details", "1"}}};
  request.query["name"] = query.required(keys[0]).substr(0, limits::name_bytes);
  const std::string job = query.required(keys[1]);
  if (!job.empty() && job.size() < 10 && job.find_first_not_of("0123456789") == std::string::npos)
    request.query["job"] = job;
  const std::string state = lower_case(query.required("state"));
  for (const char* same : {"running", "pending", "failed", "finished", "alive", "dead"}) {
    // An actor that is pending to Ray may be `starting` to rt.
    if (state.starts_with(same) && state != "pending_creation") request.query["state"] = same;
  }
  return request;
}

Found translated(Response response, const Found& nodes, Json (*translate)(const Json&)) {
  // A job that does not exist has no rows.
  if (response.status == 404) return {};
  std::map<std::string, Json> node_ids;
  for (const Json& node : nodes.rows) {
    if (node["state"].text() == "ALIVE") node_ids[node["node_name"].text()] = node["node_id"];
  }
  Found found{.silent_nodes = response.headers[routes::silent_nodes_header],
              .dropped = response.headers[routes::dropped_header]};
  const Json rows = body_of(response);
  for (const Json& row : rows.items())
    found.rows.push_back(translate(Json(row).set("node", node_ids[row["node"].text()])));
  found.left_out = std::stoull(response.headers[routes::total_header]) - found.rows.size();
  return found;
}

Listing of_rows(Routes& cluster, std::string name, const std::string& kind, const std::string& keys,
                Json (*translate)(const Json&)) {
  const auto find = [=, &cluster](const StateQuery& query) {
    routes::Request request = narrowed(kind, query, split(keys, ' '));
    // Each row costs a node's hot thread, so it makes spare ones only for filters that it cannot apply
    // exactly.
    const bool is_filtered = query.filter_count() == request.query.count("job");
    request.query["limit"] = std::to_string(is_filtered ? query.limit() : StateQuery::max_rows);
    return find_nodes(cluster).then([=, &cluster](Found nodes) {
      return cluster.handle(request).then([=, nodes = std::move(nodes)](Response rows) {
        Found found = translated(std::move(rows), nodes, translate);
        found.is_filtered = is_filtered;
        return found;
      });
    });
  };
  return {std::move(name), split(keys, ' '), find};
}

kj::Promise<Response> answer(const Listing& listing, const Call& call) {
  std::optional<StateQuery> query;
  try {
    query.emplace(call.address, listing.keys);
  } catch (const Failure& failure) {
    return envelope(400, failure.what(), Json());
  }
  return listing.find(*query).then(
      [query = *query](Found found) { return filtered(std::move(found), query); });
}

/// Ray's client looks for `result` in an error too.
Route::Answer enveloping_errors(Route::Answer inner) {
  return [inner = std::move(inner)](Call& call) {
    return inner(call).then([](Response response) {
      if (response.status == 200 || response.status == 400) return response;
      return envelope(response.status, Json::parse(response.body)["error"].text(), Json());
    });
  };
}

}  // namespace

void add_state_routes(Site& site, Routes& cluster) {
  const std::vector<routes::Parameter> parameters{
      {"limit", "integer", "At most this many; 100 unless given", StateQuery::max_rows},
      {"filter_keys", "string", "A column to filter on. It and the next two are repeated for each filter."},
      {"filter_predicates", "string", "= or !="},
      {"filter_values", "string", "What to compare the column with"}};
  const std::vector<Listing> listings{
      {"nodes", split("node_id node_name node_ip is_head_node state", ' '),
       [&cluster](const StateQuery&) { return find_nodes(cluster); }},
      {"jobs", split("job_id submission_id type status", ' '),
       [&cluster](const StateQuery&) {
         return describe_all_jobs(cluster).then([](const Json& all) { return Found{all.items()}; });
       }},
      of_rows(cluster, "actors", "actors", "actor_id job_id class_name state name node_id pid", ray_actor),
      of_rows(cluster, "tasks", "tasks",
              "task_id job_id attempt_number name state actor_id type func_or_class_name node_id worker_pid "
              "error_type language",
              ray_task),
      of_rows(cluster, "placement_groups", "groups", "placement_group_id creator_job_id name state",
              ray_group)};
  for (const Listing& listing : listings) {
    site.add({{"GET", "/api/v0/" + listing.name, fmt::format("Ray's list of {}", listing.name), parameters},
              enveloping_errors(guarded(cluster, [listing](Call& call) { return answer(listing, call); }))});
  }
}

}  // namespace rt::dashboard
