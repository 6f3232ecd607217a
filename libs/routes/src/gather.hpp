/// Asking every node at once.
#pragma once

#include <functional>

#include "routes/head.hpp"

namespace rt::routes {

/// A node's record and what it said: null if it is dead or did not answer.
struct Heard {
  Json node;
  Json answer;

  const std::string& name() const { return node["name"].text(); }
  bool is_alive() const { return node["state"].text() != "dead"; }
  bool is_silent() const { return is_alive() && answer.is_null(); }
};

using Everyone = kj::ArrayPtr<const Heard>;
using Question = std::function<kj::Promise<Json>(proto::Raylet::Client)>;

kj::Promise<kj::Array<Heard>> gather(Head& head, Question ask);

kj::Promise<Json> ask_status(proto::Raylet::Client raylet);

struct ListQuery {
  proto::ListKind kind{};
  uint32_t job = 0;
  uint32_t limit = 0;
  std::string state;
  std::string text;
  bool has_details = false;
};

/// The answer has `rows`, `total` and `dropped`.
Question ask_list(ListQuery query);

/// The answer has `rows`: a job's runs, or for job 0 the summaries of the latest.
Question ask_runs(uint32_t job);

/// The nodes' `rows`, each with its `node`.
Json::Array rows_of(Everyone all);
/// The sum of the nodes' `total` or `dropped`.
int64_t sum_of(Everyone all, std::string_view key);
/// The rows of `functions` from all nodes, with one for each job and function.
Json::Array merge_functions(const Json::Array& rows);
/// With a header that names the silent nodes.
Response gathered_response(const Json& body, Everyone all);

}  // namespace rt::routes
