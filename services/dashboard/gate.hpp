/// Who a request is from, judged by its headers alone. docs/security.md gives the rules and their reasons.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "routes/http.hpp"
#include "service/launch.hpp"
#include "wire/token.hpp"

namespace rt::dashboard {

class Certificate;

/// In rising order. A browser's session may do all but run code.
enum class Standing : uint8_t { stranger, session, bearer };

/// A header that is absent is empty, and one that came twice has both values, with a comma between them.
struct Headers {
  std::string host;
  std::string origin;
  std::string authorization;
  std::string cookie;
  std::string accept;
  std::string fetch_site;
  std::string fetch_mode;
};

class Gate {
 public:
  static constexpr std::chrono::seconds session_lifetime = 7 * 24h;

  /// `certificate` may be null.
  Gate(const wire::Token& token, const service::Settings& settings, const Certificate* certificate);

  /// The refusal of a request that was meant for another host, or that another site's page has caused.
  std::optional<routes::Response> check_source(const Headers& headers) const;
  Standing standing(const Headers& headers, bool only_reads) const;
  /// The answer to one who lacks the standing for a route.
  static routes::Response turn_away(const Headers& headers, Standing standing);

  /// The value of a Set-Cookie header.
  std::string start_session() const;

 private:
  bool is_own_host(const std::string& header) const;
  bool has_session(const std::string& cookies) const;
  std::string seal(const std::string& expiry) const;

  wire::Token token_;
  std::string bearer_;
  /// It has the port in it, since a browser keeps one set of cookies for all the ports of a host.
  std::string cookie_name_;
  std::vector<std::string> names_;
  bool is_exposed_ = false;
  const Certificate* certificate_;
};

/// A page that needs no file and no session. `problem` is HTML.
routes::Response sign_in_page(unsigned status, std::string_view problem);

}  // namespace rt::dashboard
