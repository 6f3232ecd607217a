/// HTTP as the routes see it, once a server has checked the token and the limits.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace rt::routes {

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
  std::map<std::string, std::string> headers;
};

/// Of a list: the nodes whose rows are missing, since they did not answer.
inline constexpr const char* silent_nodes_header = "Rt-Silent-Nodes";
/// Of a list: how many rows match, and how many tasks have left the history.
inline constexpr const char* total_header = "Rt-Total";
inline constexpr const char* dropped_header = "Rt-Dropped";

inline Response json_response(const Json& json) { return {.body = json.dump() + "\n"}; }

/// Every error has this one shape.
inline Response error_response(unsigned status, std::string_view message) {
  return {.status = status, .body = Json::object().set("error", message).dump() + "\n"};
}

}  // namespace rt::routes
