#include "gate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "address.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "certificate.hpp"
#include "service/sockets.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// The port is not judged, since a tunnel may change it. Empty if the header is malformed.
std::string host_of(const std::string& header) {
  const bool has_port = !header.ends_with(']') && header.find(':') != std::string::npos;
  try {
    return lower_case(service::Endpoint::parse(has_port ? header : header + ":0").host);
  } catch (const Failure&) {
    return "";
  }
}

std::string hex_secret(const wire::Token& token, const std::string& label) {
  const auto secret = wire::derive(token, label);
  return wire::to_hex(secret.data(), secret.size());
}

}  // namespace

Gate::Gate(const wire::Token& token, const service::Settings& settings, const Certificate* certificate)
    : token_(token), bearer_(wire::http_token(token)), certificate_(certificate) {
  const service::Endpoint bound = service::Endpoint::parse(settings.dashboard_address);
  cookie_name_ =
      fmt::format("rt-{}-{}", bound.port, hex_secret(token, "rt http cookie name v1").substr(0, 8));
  is_exposed_ = !bound.is_loopback();
  for (const std::string& name : settings.dashboard.names) names_.push_back(lower_case(name));
  if (is_exposed_) names_.push_back(lower_case(host_name()));
}

bool Gate::is_own_host(const std::string& header) const {
  const std::string host = host_of(header);
  if (host.empty()) return false;
  return service::Endpoint{host}.is_loopback() || std::ranges::count(names_, host) > 0 ||
         (certificate_ != nullptr && certificate_->covers(host)) ||
         (is_exposed_ && std::ranges::count(service::interfaces(), host, &service::Interface::address) > 0);
}

std::optional<routes::Response> Gate::check_source(const Headers& headers) const {
  if (!is_own_host(headers.host)) {
    return error_response(
        403, "the Host header names another host; `rt start --dashboard-name NAME` adds a name for this one");
  }
  // Either scheme will do, since a proxy may have ended the TLS.
  const bool is_own_origin = headers.origin.empty() || headers.origin == "http://" + headers.host ||
                             headers.origin == "https://" + headers.host;
  // An image or a script comes with no Origin, and with the cookie if its page is on another port of this
  // host.
  const bool is_embedded = headers.fetch_site.ends_with("-site") && headers.fetch_mode != "navigate";
  if (!is_own_origin || is_embedded) return error_response(403, "a page of another origin made this request");
  return std::nullopt;
}

Standing Gate::standing(const Headers& headers, bool only_reads) const {
  if (!headers.authorization.empty()) {
    constexpr std::string_view scheme = "bearer ";
    const bool is_right = lower_case(headers.authorization.substr(0, scheme.size())) == scheme &&
                          wire::same_secret(trim(headers.authorization.substr(scheme.size())), bearer_);
    return is_right ? Standing::bearer : Standing::stranger;
  }
  // A browser names the origin of whatever changes something.
  return has_session(headers.cookie) && (only_reads || !headers.origin.empty()) ? Standing::session
                                                                                : Standing::stranger;
}

routes::Response Gate::turn_away(const Headers& headers, Standing standing) {
  if (standing == Standing::session) return error_response(403, "a browser's session cannot submit jobs");
  if (!headers.authorization.empty())
    return error_response(403, "the token is wrong; the right one is in RT_HOME/http-token on the head");
  routes::Response refusal =
      headers.accept.find("text/html") != std::string::npos
          ? sign_in_page(401, "This browser is not signed in.")
          : error_response(401, "send `Authorization: Bearer TOKEN`, with the token in RT_HOME/http-token");
  refusal.headers.emplace("WWW-Authenticate", "Bearer");
  return refusal;
}

/// A session is its expiry and a seal on that, so it needs no table and outlives a restart.
std::string Gate::seal(const std::string& expiry) const {
  return fmt::format("{}={}.{}", cookie_name_, expiry, hex_secret(token_, "rt http session v1 " + expiry));
}

std::string Gate::start_session() const {
  return fmt::format("{}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}",
                     seal(std::to_string(unix_time_ms() + session_lifetime / 1ms)), session_lifetime.count(),
                     certificate_ != nullptr ? "; Secure" : "");
}

bool Gate::has_session(const std::string& cookies) const {
  // Any will do, since a server on another port can add one of the same name.
  return std::ranges::any_of(split(cookies, ';'), [this](const std::string& each) {
    const std::string cookie(trim(each));
    if (!cookie.starts_with(cookie_name_ + "=")) return false;
    const size_t start = cookie_name_.size() + 1;
    const std::string expiry = cookie.substr(start, cookie.find('.') - start);
    return wire::same_secret(cookie, seal(expiry)) && std::stoll(expiry) > unix_time_ms();
  });
}

routes::Response sign_in_page(unsigned status, std::string_view problem) {
  return {.status = status,
          .content_type = "text/html; charset=utf-8",
          .body = fmt::format(R"(<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Sign in to rt</title>
<h1>Sign in to rt</h1>
<p>{}</p>
<p>Run this on the head, or on any node of the cluster, and open the link that it prints:</p>
<pre>rt dashboard</pre>
</html>
)",
                              problem)};
}

}  // namespace rt::dashboard
