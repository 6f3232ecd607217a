#include "site.hpp"

#include "web_files.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;
using routes::Response;

kj::Promise<Response> ask(routes::Routes& shared, const Call& call) {
  routes::Request request{.method = call.method, .path = call.address.path};
  for (const auto& [name, value] : call.address.query) {
    if (!request.query.emplace(name, value).second) return error_response(400, "a parameter is given twice");
  }
  return shared.handle(request);
}

}  // namespace

Site::Site(routes::Routes& shared) {
  wrong_method_.answer = [](Call&) { return error_response(405, "this route takes another method"); };
  fallback_.answer = [&shared](Call& call) -> kj::Promise<Response> {
    if (std::optional<Response> file = call.method == "GET" ? web_file(call.address.path) : std::nullopt)
      return std::move(*file);
    return ask(shared, call);
  };
}

const Route& Site::find(const Call& call) const {
  const Route* nearest = &fallback_;
  for (const Route& route : routes_) {
    if (!matches(route.path, call.address.path)) continue;
    if (route.method == call.method) return route;
    nearest = &wrong_method_;
  }
  return *nearest;
}

}  // namespace rt::dashboard
