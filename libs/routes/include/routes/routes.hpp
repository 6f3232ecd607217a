/// The routes that docs/http-api.md lists. But for /metrics and the health route, they live under /api/rt,
/// which leaves /api to Ray's.
///
/// The dashboard serves them over HTTP. The command line runs them itself, so it needs only the head's TLS
/// port.
#pragma once

#include <kj/async-io.h>

#include <functional>
#include <memory>

#include "base/time.hpp"
#include "routes/http.hpp"

namespace rt::wire {
class Identity;
}

namespace rt::routes {

/// How long a node has to answer for a status or a list, before it is left out.
inline constexpr Duration node_answer_timeout = 3s;
inline constexpr Duration answer_timeout = 30s;

struct Head;

/// A parameter in a route's query.
struct Parameter {
  std::string name;
  /// "integer" or "string".
  std::string type;
  std::string meaning;
  /// The largest integer, or the most bytes of a string.
  uint64_t most = UINT64_MAX;
};

struct RouteInfo {
  std::string method;
  /// Such as "/api/rt/jobs/{job}". What is in braces is a number.
  std::string path;
  std::string summary;
  std::vector<Parameter> query;
  std::string content_type = "application/json";
};

const std::vector<RouteInfo>& all_routes();

/// It dials the head when it is first needed, and again after a lost link.
class Routes {
 public:
  Routes(kj::AsyncIoContext& io, wire::Identity& identity, std::string head_address);
  ~Routes();

  /// The promise never breaks, and takes `answer_timeout` at most: a failure is a response too.
  kj::Promise<Response> handle(const Request& request);

  /// For routes that are defined elsewhere: runs `work`, which calls on `head()`, with those same promises.
  using Work = std::function<kj::Promise<Response>()>;
  kj::Promise<Response> perform(const Work& work, bool only_reads);
  Head& head() { return *head_; }

 private:
  std::unique_ptr<Head> head_;
};

}  // namespace rt::routes
