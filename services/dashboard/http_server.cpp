#include <kj/compat/http.h>
#include <kj/compat/url.h>

#include <optional>

#include "http.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;
using routes::Request;

constexpr size_t max_connections = 512;
/// KJ bounds the headers, and how long they may take to arrive.
constexpr size_t max_url_bytes = 2048;
/// No route takes a body.
constexpr uint64_t max_body_bytes = 0;
constexpr Duration accept_pause = 100ms;

kj::StringPtr status_text(unsigned status) {
  switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 414: return "URI Too Long";
    case 504: return "Gateway Timeout";
    default: return "Service Unavailable";
  }
}

std::optional<Request> parse(kj::HttpMethod method, kj::StringPtr target) {
  KJ_IF_MAYBE (url, kj::Url::tryParse(target, kj::Url::HTTP_REQUEST)) {
    Request request{.method = kj::str(method).cStr()};
    for (const kj::String& part : url->path) request.path.emplace_back(part.cStr(), part.size());
    for (const auto& [name, value] : url->query) request.query[name.cStr()] = value.cStr();
    return request;
  }
  return std::nullopt;
}

class Server final : private kj::HttpService, private kj::TaskSet::ErrorHandler {
 public:
  Server(kj::AsyncIoContext& io, Fd listener, const std::string& bearer, Handler handler)
      : timer_(io.provider->getTimer()),
        port_(io.lowLevelProvider->wrapListenSocketFd(listener.release(),
                                                      kj::LowLevelAsyncIoProvider::TAKE_OWNERSHIP)),
        credentials_("Bearer " + bearer),
        handler_(std::move(handler)) {}

  kj::Promise<void> accept_forever() {
    return kj::evalNow([this] { return port_->accept(); })
        .then([this](kj::Own<kj::AsyncIoStream> stream) { return admit(kj::mv(stream)); },
              [this](kj::Exception&&) { return timer_.afterDelay(wire::to_kj(accept_pause)); })
        .then([this] { return accept_forever(); });
  }

 private:
  kj::Promise<void> admit(kj::Own<kj::AsyncIoStream> stream) {
    if (open_connections_ < max_connections) {
      ++open_connections_;
      connections_.add(http_.listenHttp(kj::mv(stream)).attach(kj::defer([this] { --open_connections_; })));
    }
    return kj::READY_NOW;
  }

  kj::Promise<void> request(kj::HttpMethod method, kj::StringPtr url, const kj::HttpHeaders& headers,
                            kj::AsyncInputStream& body, kj::HttpService::Response& out) override {
    return answer(method, url, headers, body).then([this, &out](routes::Response response) {
      return send(std::move(response), out);
    });
  }

  /// The token comes before all else, so a stranger learns nothing of the routes.
  kj::Promise<routes::Response> answer(kj::HttpMethod method, kj::StringPtr url,
                                       const kj::HttpHeaders& headers, kj::AsyncInputStream& body) {
    if (!wire::same_secret(headers.get(authorization_).orDefault("").cStr(), credentials_)) {
      auto refusal =
          error_response(401, "send `Authorization: Bearer TOKEN`, with the token in RT_HOME/http-token");
      refusal.headers.emplace("WWW-Authenticate", "Bearer");
      return refusal;
    }
    if (url.size() > max_url_bytes) return error_response(414, "the address is too long");
    if (body.tryGetLength().orDefault(max_body_bytes + 1) > max_body_bytes) {
      return error_response(413, "this route takes no body");
    }
    const std::optional<Request> request = parse(method, url);
    if (!request) return error_response(400, "the address is malformed");
    return handler_(*request);
  }

  kj::Promise<void> send(routes::Response response, kj::HttpService::Response& out) {
    kj::HttpHeaders headers(*table_);
    headers.set(kj::HttpHeaderId::CONTENT_TYPE, response.content_type.c_str());
    headers.add("Cache-Control", "no-store");
    headers.add("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) headers.add(name.c_str(), value.c_str());
    auto body = kj::heap<std::string>(std::move(response.body));
    auto stream = out.send(response.status, status_text(response.status), headers, body->size());
    return stream->write(body->data(), body->size()).attach(kj::mv(stream), kj::mv(body));
  }

  /// A client that hangs up or talks nonsense concerns only its own connection.
  void taskFailed(kj::Exception&&) override {}

  kj::Timer& timer_;
  kj::Own<kj::ConnectionReceiver> port_;
  std::string credentials_;
  Handler handler_;
  kj::HttpHeaderTable::Builder builder_;
  kj::HttpHeaderId authorization_ = builder_.add("Authorization");
  kj::Own<kj::HttpHeaderTable> table_ = builder_.build();
  kj::HttpServer http_{timer_, *table_, static_cast<kj::HttpService&>(*this)};
  size_t open_connections_ = 0;
  kj::TaskSet connections_{*this};
};

}  // namespace

kj::Promise<void> serve_http(kj::AsyncIoContext& io, Fd listener, const std::string& bearer,
                             Handler handler) {
  auto server = kj::heap<Server>(io, std::move(listener), bearer, std::move(handler));
  return server->accept_forever().attach(kj::mv(server));
}

}  // namespace rt::dashboard
