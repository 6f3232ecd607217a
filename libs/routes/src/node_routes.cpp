// The routes about nodes, and those that gather from all of them.
#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "head.hpp"
#include "routes/dashboard_url.hpp"
#include "service/terminal_text.hpp"
#include "views.hpp"
#include "wire/convert.hpp"

namespace rt::routes {
namespace {

/// A node's record and what it said: null if it is dead or did not answer.
struct Heard {
  Json node;
  Json answer;

  const std::string& name() const { return node["name"].text(); }
  bool is_alive() const { return node["state"].text() != "dead"; }
  bool is_silent() const { return is_alive() && answer.is_null(); }
};

using Question = std::function<kj::Promise<Json>(proto::Raylet::Client)>;

kj::Promise<Heard> hear(Head& head, proto::NodeRecord::Reader node, const Question& ask) {
  if (!node.getAlive()) return Heard{view(node)};
  return ask(head.raylet(node.getOwner().getNode()))
      .exclusiveJoin(head.after(node_answer_timeout).then([] { return Json(); }))
      .then(
          [node = view(node)](Json answer) {
            return Heard{node, std::move(answer)};
          },
          [node = view(node)](kj::Exception&&) { return Heard{node}; });
}

/// Asks all live nodes at once.
kj::Promise<kj::Array<Heard>> gather(Head& head, Question ask) {
  return head.control().listNodesRequest().send().then([&head, ask = std::move(ask)](auto&& reply) {
    auto all = kj::heapArrayBuilder<kj::Promise<Heard>>(reply.getNodes().size());
    for (auto node : reply.getNodes()) all.add(hear(head, node, ask));
    return kj::joinPromises(all.finish());
  });
}

/// Adds numbers, and objects of them member by member.
Json sum(const Json& total, const Json& more) {
  if (total.is_null()) return more;
  if (more.is<int64_t>()) return total.integer() + more.integer();
  // Sums in fixed point leave no stray digits.
  if (more.is<double>()) return to_units(std::llround((total.number() + more.number()) * one_unit));
  Json result = total;
  for (const auto& [key, value] : more.members()) result.set(key, sum(total[key], value));
  return result;
}

Json summed_status(Json cluster, kj::ArrayPtr<const Heard> all) {
  const bool is_one_node = std::ranges::count_if(all, &Heard::is_alive) == 1;
  const Json nothing = view(proto::NodeStatus::Reader());
  for (const auto& [key, value] : nothing.members()) cluster.set(key, value);
  Json::Array nodes;
  Json::Array pending;
  Json::Array silent;
  for (const Heard& heard : all) {
    nodes.push_back(Json(heard.node).set("status", heard.answer));
    if (heard.is_silent()) silent.emplace_back(heard.name());
    if (heard.answer.is_null()) continue;
    for (const auto& [key, value] : heard.answer.members()) {
      if (key != "pending") cluster.set(key, sum(cluster[key], value));
    }
    for (const Json& line : heard.answer["pending"].items()) {
      pending.emplace_back(is_one_node ? line.text() : heard.name() + ": " + line.text());
    }
  }
  return cluster.set("pending", std::move(pending))
      .set("nodes", std::move(nodes))
      .set("silent_nodes", std::move(silent));
}

Response merged_rows(kj::ArrayPtr<const Heard> all, uint32_t limit) {
  Json::Array rows;
  std::vector<std::string> silent;
  for (const Heard& heard : all) {
    if (heard.is_silent()) silent.push_back(service::printable(heard.name()));
    if (heard.answer.is_null()) continue;
    for (const Json& row : heard.answer.items()) {
      if (rows.size() < limit) rows.emplace_back(row).set("node", heard.name());
    }
  }
  Response response = json_response(std::move(rows));
  if (!silent.empty()) response.headers[silent_nodes_header] = join(silent, ", ");
  return response;
}

kj::Promise<Json> ask_status(proto::Raylet::Client raylet) {
  return raylet.statusRequest().send().then([](auto&& reply) { return view(reply.getStatus()); });
}

}  // namespace

kj::Promise<Response> status(Head& head) {
  return head.control().describeRequest().send().then([&head](auto&& reply) {
    Json cluster = Json::object();
    cluster.set("address", head.address)
        .set("dashboard_url", dashboard_url(reply, head.address))
        .set("version", RT_VERSION)
        .set("cluster_id", wire::read(reply.getClusterId()))
        .set("epoch", reply.getEpoch());
    return gather(head, ask_status).then([cluster](kj::Array<Heard> all) {
      return json_response(summed_status(cluster, all));
    });
  });
}

kj::Promise<Response> nodes(Head& head) {
  return head.control().listNodesRequest().send().then(
      [](auto&& reply) { return json_response(view_all(reply.getNodes())); });
}

kj::Promise<Response> list(Head& head, proto::ListKind kind, uint32_t job, uint32_t limit) {
  const auto ask = [=](proto::Raylet::Client raylet) {
    auto call = raylet.listRequest();
    call.setKind(kind);
    call.setJob(job);
    call.setLimit(limit);
    return call.send().then([](auto&& reply) { return Json::parse(wire::read(reply.getJson())); });
  };
  return gather(head, ask).then([limit](kj::Array<Heard> all) { return merged_rows(all, limit); });
}

kj::Promise<Response> drain(Head& head, uint32_t node, uint64_t within_ms) {
  auto call = head.control().drainNodeRequest();
  call.setNode(node);
  call.setWithinMs(within_ms);
  return call.send().then(
      [node](auto&&) { return json_response(Json::object().set("id", node).set("state", "draining")); });
}

}  // namespace rt::routes
