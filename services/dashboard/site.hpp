/// The table of all that the dashboard serves, from which its OpenAPI description is made too.
#pragma once

#include <kj/async.h>

#include <functional>

#include "address.hpp"
#include "gate.hpp"
#include "routes/routes.hpp"

namespace kj {
class WebSocket;
}

namespace rt::dashboard {

/// A request that has been let in. It lives until it has been answered.
struct Call {
  std::string method;
  Address address;
  Standing standing = Standing::stranger;
  std::string body;
};

struct Route {
  std::string method;
  /// See `matches`.
  std::string path;
  std::string summary;
  /// A Failure, thrown or as a broken promise, is answered with an error.
  std::function<kj::Promise<routes::Response>(Call&)> answer;
  Standing needs = Standing::session;
  size_t max_body_bytes = 0;
  /// If set, an answer of 200 stands for accepting a WebSocket, which this then has.
  std::function<kj::Promise<void>(const Call&, kj::WebSocket&)> talk;
};

class Site {
 public:
  explicit Site(routes::Routes& shared);

  void add(Route route) { routes_.push_back(std::move(route)); }
  /// For an address that is in no table, the route gives a page, a file or an error.
  const Route& find(const Call& call) const;

 private:
  std::vector<Route> routes_;
  Route wrong_method_;
  Route fallback_;
};

// own_routes.cpp
void add_own_routes(Site& site, const Gate& gate, const service::Home& home);

}  // namespace rt::dashboard
