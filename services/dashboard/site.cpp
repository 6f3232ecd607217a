#include "site.hpp"

#include "web_files.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;
using routes::Response;

kj::Promise<Response> ask(routes::Routes& cluster, const Call& call) {
  routes::Request request{.method = call.method, .path = call.address.path};
  for (const auto& [name, value] : call.address.query) {
    if (!request.query.emplace(name, value).second) return error_response(400, "a parameter is given twice");
  }
  return cluster.handle(request);
}

}  // namespace

Route::Answer guarded(routes::Routes& cluster, Route::Answer answer) {
  return [&cluster, answer = std::move(answer)](Call& call) {
    return cluster.perform([&answer, &call] { return answer(call); }, call.method == "GET");
  };
}

Site::Site(routes::Routes& cluster) {
  for (const routes::RouteInfo& info : routes::all_routes()) {
    add({info, [&cluster](Call& call) { return ask(cluster, call); },
         info.path == "/api/healthz" ? Standing::stranger : Standing::session});
  }
  wrong_method_.answer = [](Call&) { return error_response(405, "this route takes another method"); };
  fallback_.answer = [](Call& call) {
    std::optional<Response> file = call.method == "GET" ? web_file(call.address.path) : std::nullopt;
    return file ? std::move(*file) : error_response(404, "there is no such route");
  };
}

const Route& Site::find(const Call& call) const {
  const Route* nearest = &fallback_;
  for (const Route& route : routes_) {
    if (!matches(route.info.path, call.address.path)) continue;
    if (route.info.method == call.method) return route;
    nearest = &wrong_method_;
  }
  return *nearest;
}

}  // namespace rt::dashboard
