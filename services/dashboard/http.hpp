/// HTTP as the routes see it, once the server has checked the token and the limits.
#pragma once

#include <kj/async-io.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/json.hpp"

namespace rt::dashboard {

struct Request {
  std::string method;
  /// Decoded, and without the slashes.
  std::vector<std::string> path;
  std::map<std::string, std::string> query;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
};

inline Response json_response(const Json& json) { return {.body = json.dump() + "\n"}; }

/// Every error has this one shape.
inline Response error_response(unsigned status, std::string_view message) {
  return {.status = status, .body = Json::object().set("error", message).dump() + "\n"};
}

using Handler = std::function<kj::Promise<Response>(const Request&)>;

/// Serves until the promise is dropped. `handler` sees only the requests that carry `bearer`.
kj::Promise<void> serve_http(kj::AsyncIoContext& io, Fd listener, const std::string& bearer, Handler handler);

}  // namespace rt::dashboard
