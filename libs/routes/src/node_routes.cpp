// The routes about nodes.
#include <algorithm>
#include <cmath>

#include "gather.hpp"
#include "handlers.hpp"
#include "routes/dashboard_url.hpp"
#include "views.hpp"
#include "wire/convert.hpp"

namespace rt::routes {
namespace {

constexpr uint64_t default_drain_ms = 300'000;
constexpr uint64_t default_sample_seconds = 300;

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

}  // namespace

kj::Promise<Response> status(Head& head, const Call&) {
  return head.control().describeRequest().send().then([&head](auto&& reply) {
    Json cluster = Json::object();
    cluster.set("address", head.address)
        .set("dashboard_url", dashboard_url(reply, head.address))
        .set("autoscaler", wire::read(reply.getAutoscaler()))
        .set("version", RT_VERSION)
        .set("cluster_id", wire::read(reply.getClusterId()))
        .set("epoch", reply.getEpoch());
    return gather(head, ask_status).then([cluster](kj::Array<Heard> all) {
      return json_response(summed_status(cluster, all));
    });
  });
}

kj::Promise<Response> nodes(Head& head, const Call&) {
  return head.control().listNodesRequest().send().then(
      [](auto&& reply) { return json_response(view_all(reply.getNodes())); });
}

kj::Promise<Response> samples(Head& head, const Call& call) {
  auto ask = head.raylet(call.id).samplesRequest();
  ask.setSeconds(call.number("seconds", default_sample_seconds));
  return ask.send().then([](auto&& reply) { return text_response(reply.getJson()); });
}

kj::Promise<Response> drain(Head& head, const Call& call) {
  auto ask = head.control().drainNodeRequest();
  ask.setNode(call.id);
  ask.setWithinMs(call.number("within_ms", default_drain_ms));
  return ask.send().then([node = call.id](auto&&) {
    return json_response(Json::object().set("id", node).set("state", "draining"));
  });
}

}  // namespace rt::routes
