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
  /// A promise that breaks is answered with status 500.
  using Answer = std::function<kj::Promise<routes::Response>(Call&)>;

  struct Body {
    std::string content_type;
    size_t max_bytes = 0;
    /// A JSON schema, or nothing.
    std::string_view schema;
  };

  /// Its path is a pattern for `matches`.
  routes::RouteInfo info;
  Answer answer;
  Standing needs = Standing::session;
  Body body;
  /// If set, an answer of 200 stands for accepting a WebSocket, which this then has.
  std::function<kj::Promise<void>(const Call&, kj::WebSocket&)> talk;
};

/// Gives an answer that calls on the cluster the deadline, repeats and errors of `Routes::handle`.
Route::Answer guarded(routes::Routes& cluster, Route::Answer answer);

class Site {
 public:
  /// It starts with the routes that the command line shares.
  explicit Site(routes::Routes& cluster);

  void add(Route route) { routes_.push_back(std::move(route)); }
  const std::vector<Route>& all() const { return routes_; }
  /// For an address that is not in the table, the route gives a page, a file or an error.
  const Route& find(const Call& call) const;

 private:
  std::vector<Route> routes_;
  Route wrong_method_;
  Route fallback_;
};

// own_routes.cpp
void add_own_routes(Site& site, const Gate& gate, const service::Home& home);

// openapi.cpp
Json openapi_description(const Site& site);

}  // namespace rt::dashboard
