#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/json.hpp"

namespace rt::cli {

/// The HTTP routes of the cluster at RT_ADDRESS or in RT_HOME.
class Dashboard {
 public:
  enum class Method : uint8_t { get, post, remove };

  struct Answer {
    std::string body;
    std::map<std::string, std::string> headers;
  };

  /// Throws a Failure if no cluster is running.
  Dashboard();
  ~Dashboard();

  /// `route` is what follows /api/rt/. Any status but 200 is thrown as a Failure with the server's words.
  Answer call(Method method, const std::string& route);
  Json json(Method method, const std::string& route) { return Json::parse(call(method, route).body); }
  Json get(const std::string& route) { return json(Method::get, route); }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rt::cli
