#pragma once

#include <memory>
#include <string>

#include "routes/http.hpp"
#include "wire/token.hpp"

namespace rt::cli {

/// The dashboard's routes, run here over a TLS link to the head at RT_ADDRESS or of RT_HOME.
class HeadClient {
 public:
  /// Throws a Failure if no cluster is running.
  HeadClient();
  HeadClient(const wire::Token& token, const std::string& address);
  ~HeadClient();

  /// `route` is what follows /api/rt/, with nothing escaped; `query` adds parameters that may hold any text.
  /// Any status but 200 is thrown as a Failure.
  routes::Response call(const std::string& method, const std::string& route,
                        const std::map<std::string, std::string>& query = {});
  Json get(const std::string& route) { return Json::parse(call("GET", route).body); }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rt::cli
