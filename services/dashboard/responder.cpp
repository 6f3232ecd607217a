#include "responder.hpp"

#include "base/limits.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

constexpr Duration least_time_to_transfer = 30s;
constexpr uint64_t least_bytes_a_second = 64 * limits::kib;

/// A route's own value for one of these stands.
const std::map<std::string, std::string>& standard_headers() {
  static const std::map<std::string, std::string> headers{
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
       "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"}};
  return headers;
}

kj::StringPtr status_text(unsigned status) {
  switch (status) {
    case 200: return "OK";
    case 303: return "See Other";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 414: return "URI Too Long";
    case 500: return "Internal Server Error";
    case 503: return "Service Unavailable";
    case 504: return "Gateway Timeout";
    default: return "Error";
  }
}

}  // namespace

kj::Duration time_to_transfer(size_t bytes) {
  return wire::to_kj(least_time_to_transfer + std::chrono::seconds(bytes / least_bytes_a_second));
}

kj::Promise<void> Responder::send(routes::Response response, Out& out) {
  response.headers.insert(standard_headers().begin(), standard_headers().end());
  kj::HttpHeaders headers(table_);
  headers.set(kj::HttpHeaderId::CONTENT_TYPE, response.content_type.c_str());
  for (const auto& [name, value] : response.headers) headers.add(name.c_str(), value.c_str());
  auto body = kj::heap<std::string>(std::move(response.body));
  auto stream = out.send(response.status, status_text(response.status), headers, body->size());
  auto written =
      timer_.timeoutAfter(time_to_transfer(body->size()), stream->write(body->data(), body->size()));
  return written.attach(kj::mv(stream), kj::mv(body));
}

kj::Promise<void> Responder::handleClientProtocolError(kj::HttpHeaders::ProtocolError error, Out& out) {
  return send(routes::error_response(error.statusCode, error.description.cStr()), out);
}

kj::Promise<void> Responder::handleApplicationError(kj::Exception error, kj::Maybe<Out&> out) {
  KJ_IF_MAYBE (open, out) {
    if (error.getType() == kj::Exception::Type::DISCONNECTED) return kj::READY_NOW;
    return send(routes::error_response(400,
                                       "the request's headers are too large, or its body is too slow or of "
                                       "unclear length: send one Content-Length, and no Transfer-Encoding"),
                *open);
  }
  return kj::READY_NOW;
}

}  // namespace rt::dashboard
