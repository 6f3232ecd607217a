// A request's way from its connection to a route: its framing, its source, its credential, its size.
#include "http_server.hpp"

#include "base/text.hpp"
#include "connections.hpp"
#include "responder.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;

constexpr size_t max_url_bytes = 2048;
/// Of all requests in progress together.
constexpr size_t max_held_body_bytes = 512 * limits::mib;
/// For the TLS handshake, and for each request's headers.
constexpr Duration header_timeout = 10s;

/// What all connections share.
struct Shared {
  Shared(kj::Timer& clock, const Gate& door, const Site& all) : timer(clock), gate(door), site(all) {}

  kj::Timer& timer;
  const Gate& gate;
  const Site& site;
  kj::HttpHeaderTable table;
  Responder responder{timer, table};
  size_t held_body_bytes = 0;
};

kj::HttpServerSettings settings_for(Responder& responder) {
  kj::HttpServerSettings settings;
  settings.headerTimeout = wire::to_kj(header_timeout);
  // A client that reads only once it has sent all would otherwise never see why its upload was refused.
  settings.canceledUploadGracePeriod = 5 * kj::SECONDS;
  settings.canceledUploadGraceBytes = limits::gib;
  settings.errorHandler = responder;
  return settings;
}

std::string header(const kj::HttpHeaders& headers, const char* name) {
  std::vector<std::string> values;
  headers.forEach([&](kj::StringPtr each, kj::StringPtr value) {
    if (::strcasecmp(each.cStr(), name) == 0) values.emplace_back(value.cStr());
  });
  return join(values, ", ");
}

Headers read_headers(const kj::HttpHeaders& from) {
  return {header(from, "Host"),          header(from, "Origin"), header(from, "Authorization"),
          header(from, "Cookie"),        header(from, "Accept"), header(from, "Sec-Fetch-Site"),
          header(from, "Sec-Fetch-Mode")};
}

/// A proxy in front could otherwise disagree with this server about where the request ends.
bool has_plain_length(const kj::HttpHeaders& headers) {
  return headers.get(kj::HttpHeaderId::TRANSFER_ENCODING) == nullptr &&
         header(headers, "Content-Length").find_first_not_of("0123456789") == std::string::npos;
}

/// Serves one connection, a request at a time.
class Service final : public kj::HttpService {
 public:
  Service(Shared& shared, bool& is_trusted)
      : shared_(shared),
        is_trusted_(is_trusted),
        server_(shared.timer, shared.table, *this, settings_for(shared.responder)) {}

  kj::Promise<void> listen(kj::Own<kj::AsyncIoStream> stream) { return server_.listenHttp(kj::mv(stream)); }

 private:
  using Out = Responder::Out;

  kj::Promise<void> request(kj::HttpMethod method, kj::StringPtr url, const kj::HttpHeaders& headers,
                            kj::AsyncInputStream& body, Out& out) override {
    if (!has_plain_length(headers)) return wire::refusal("the body's length is unclear");
    auto call = kj::heap<Call>(Call{.method = kj::str(method).cStr()});
    const size_t size = body.tryGetLength().orDefault(0);
    if (std::optional<routes::Response> refusal = screen(*call, url, headers, size))
      return shared_.responder.send(std::move(*refusal), out);
    call->body.resize(size);
    shared_.held_body_bytes += size;
    kj::Promise<void> arrived =
        size == 0 ? kj::READY_NOW
                  : shared_.timer.timeoutAfter(time_to_transfer(size), body.read(call->body.data(), size));
    return arrived.then([this, &call = *call, &out] { return answer(call, out); })
        .attach(kj::mv(call), kj::defer([&shared = shared_, size] { shared.held_body_bytes -= size; }));
  }

  /// Fills `call` in, or refuses it. A stranger learns nothing of the routes but that two are open.
  std::optional<routes::Response> screen(Call& call, kj::StringPtr url, const kj::HttpHeaders& raw,
                                         size_t size) {
    const Headers headers = read_headers(raw);
    if (std::optional<routes::Response> refusal = shared_.gate.check_source(headers)) return refusal;
    call.standing = shared_.gate.standing(headers, call.method == "GET" || call.method == "HEAD");
    is_trusted_ = call.standing != Standing::stranger;
    const std::optional<Address> address =
        url.size() <= max_url_bytes ? parse_address(url.cStr()) : std::nullopt;
    if (address) call.address = *address;
    // KJ leaves the body out. A link checker must not spend a ticket, though.
    if (call.method == "HEAD" && !matches("/sign-in/{ticket}", call.address.path)) call.method = "GET";
    const Route& route = shared_.site.find(call);
    if (call.standing < route.needs) return Gate::turn_away(headers, call.standing);
    if (url.size() > max_url_bytes) return error_response(414, "the address is too long");
    if (!address) return error_response(400, "the address is malformed");
    if (size > route.body.max_bytes) {
      return error_response(413, route.body.max_bytes == 0 ? "this route takes no body"
                                                           : "this route takes a body of at most " +
                                                                 format_bytes(route.body.max_bytes));
    }
    if (shared_.held_body_bytes + size > max_held_body_bytes)
      return error_response(503, "too many uploads are in progress; try again");
    if (route.talk && !raw.isWebSocket()) return error_response(400, "this route is a WebSocket");
    return std::nullopt;
  }

  kj::Promise<void> answer(Call& call, Out& out) {
    const Route& route = shared_.site.find(call);
    return kj::evalNow([&] { return route.answer(call); })
        .catch_([](kj::Exception&& error) { return error_response(500, wire::message_of(error)); })
        .then([this, &route, &call, &out](routes::Response response) {
          if (!route.talk || response.status != 200) return shared_.responder.send(std::move(response), out);
          kj::Own<kj::WebSocket> socket = out.acceptWebSocket(kj::HttpHeaders(shared_.table));
          return route.talk(call, *socket).attach(kj::mv(socket));
        });
  }

  Shared& shared_;
  bool& is_trusted_;
  kj::HttpServer server_;
};

kj::Promise<void> serve(Shared& shared, Certificate* certificate, kj::Own<kj::AsyncIoStream> stream,
                        bool& is_trusted) {
  auto service = kj::heap<Service>(shared, is_trusted);
  kj::Promise<kj::Own<kj::AsyncIoStream>> ready =
      certificate == nullptr ? kj::mv(stream)
                             : shared.timer.timeoutAfter(wire::to_kj(header_timeout),
                                                         certificate->tls().wrapServer(kj::mv(stream)));
  return ready
      .then([&service = *service](kj::Own<kj::AsyncIoStream> open) { return service.listen(kj::mv(open)); })
      .attach(kj::mv(service));
}

}  // namespace

kj::Promise<void> serve_http(kj::AsyncIoContext& io, Fd listener, Certificate* certificate, const Gate& gate,
                             const Site& site) {
  const auto shared = std::make_shared<Shared>(io.provider->getTimer(), gate, site);
  auto connections = kj::heap<Connections>(
      io, std::move(listener), [shared, certificate](kj::Own<kj::AsyncIoStream> stream, bool& is_trusted) {
        return serve(*shared, certificate, kj::mv(stream), is_trusted);
      });
  return connections->accept_forever().attach(kj::mv(connections));
}

}  // namespace rt::dashboard
