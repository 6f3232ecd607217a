#include "gather.hpp"

#include "base/text.hpp"
#include "service/terminal_text.hpp"
#include "views.hpp"
#include "wire/convert.hpp"

namespace rt::routes {
namespace {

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

/// A cause comes before what only followed from one, and then the earlier before the later.
bool has_earlier_failure(const Json& one, const Json& other) {
  const auto rank = [](const Json& row) {
    return std::tuple(row["first_failure"].text().empty(), -row["is_cause"].integer(),
                      row["failed_us"].integer());
  };
  return rank(one) < rank(other);
}

}  // namespace

kj::Promise<kj::Array<Heard>> gather(Head& head, Question ask) {
  return head.control().listNodesRequest().send().then([&head, ask = std::move(ask)](auto&& reply) {
    auto all = kj::heapArrayBuilder<kj::Promise<Heard>>(reply.getNodes().size());
    for (auto node : reply.getNodes()) all.add(hear(head, node, ask));
    return kj::joinPromises(all.finish());
  });
}

kj::Promise<Json> ask_status(proto::Raylet::Client raylet) {
  return raylet.statusRequest().send().then([](auto&& reply) { return view(reply.getStatus()); });
}

Question ask_list(ListQuery query) {
  return [query = std::move(query)](proto::Raylet::Client raylet) {
    auto ask = raylet.listRequest();
    ask.setKind(query.kind);
    ask.setJob(query.job);
    ask.setLimit(query.limit);
    ask.setState(wire::text(query.state));
    ask.setText(wire::text(query.text));
    ask.setDetails(query.has_details);
    return ask.send().then([](auto&& reply) {
      Json page = Json::object().set("total", reply.getTotal()).set("dropped", reply.getDropped());
      page.set("rows", Json::parse(wire::read(reply.getJson())));
      return page;
    });
  };
}

Question ask_runs(uint32_t job) {
  return [job](proto::Raylet::Client raylet) {
    auto ask = raylet.runsRequest();
    ask.setJob(job);
    return ask.send().then([](auto&& reply) {
      Json page = Json::object();
      page.set("rows", Json::parse(wire::read(reply.getJson())));
      return page;
    });
  };
}

Json::Array rows_of(Everyone all) {
  Json::Array rows;
  for (const Heard& heard : all) {
    if (heard.answer.is_null()) continue;
    for (const Json& row : heard.answer["rows"].items()) rows.emplace_back(row).set("node", heard.name());
  }
  return rows;
}

int64_t sum_of(Everyone all, std::string_view key) {
  int64_t sum = 0;
  for (const Heard& heard : all) sum += heard.answer.is_null() ? 0 : heard.answer[key].integer();
  return sum;
}

Json::Array merge_functions(const Json::Array& rows) {
  std::map<std::pair<int64_t, std::string>, Json> by_function;
  for (const Json& row : rows) {
    const auto [entry, is_new] = by_function.try_emplace({row["job"].integer(), row["function"].text()}, row);
    if (is_new) continue;
    const Json& so_far = entry->second;
    Json merged = has_earlier_failure(row, so_far) ? row : so_far;
    for (const char* key : {"submitted", "pending", "running", "finished", "failed", "retried", "seconds"})
      merged.set(key, so_far[key].number() + row[key].number());
    entry->second = std::move(merged);
  }
  Json::Array merged;
  for (auto& [key, row] : by_function) merged.push_back(std::move(row));
  return merged;
}

Response gathered_response(const Json& body, Everyone all) {
  Response response = json_response(body);
  std::vector<std::string> silent;
  for (const Heard& heard : all) {
    if (heard.is_silent()) silent.push_back(service::printable(heard.name()));
  }
  if (!silent.empty()) response.headers[silent_nodes_header] = join(silent, ", ");
  return response;
}

}  // namespace rt::routes
