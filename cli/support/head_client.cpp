#include "support/head_client.hpp"

#include "base/text.hpp"
#include "routes/routes.hpp"
#include "support/head.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::cli {
namespace {

routes::Request parse(const std::string& method, const std::string& route) {
  const std::vector<std::string> halves = split(route + "?", '?');
  routes::Request request{.method = method, .path = split("api/rt/" + halves.at(0), '/')};
  for (const std::string& setting : split(halves.at(1), '&')) {
    const std::vector<std::string> sides = split(setting, '=');
    request.query[sides.at(0)] = sides.at(1);
  }
  return request;
}

}  // namespace

struct HeadClient::State {
  State(const wire::Token& token, const std::string& address)
      : identity(token), routes(io, identity, address) {}

  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity;
  routes::Routes routes;
};

HeadClient::HeadClient() {
  const service::Home home = service::Home::from_environment();
  const std::string address = expect_head(home).address;
  state_ = std::make_unique<State>(wire::read_token(home.token_file()), address);
}

HeadClient::HeadClient(const wire::Token& token, const std::string& address)
    : state_(std::make_unique<State>(token, address)) {}

HeadClient::~HeadClient() = default;

routes::Response HeadClient::call(const std::string& method, const std::string& route,
                                  const std::map<std::string, std::string>& query) {
  routes::Request request = parse(method, route);
  request.query.insert(query.begin(), query.end());
  routes::Response response = wire::await(state_->routes.handle(request), state_->io.waitScope);
  if (response.status != 200) throw Failure(Json::parse(response.body)["error"].text());
  return response;
}

}  // namespace rt::cli
