// The routes about the dashboard itself.
#include "service/sign_in.hpp"
#include "site.hpp"

namespace rt::dashboard {
namespace {

using routes::Response;

Response sign_in(const Gate& gate, const service::Home& home, const Call& call) {
  Response onward{.status = 303, .content_type = "text/plain", .headers = {{"Location", "/"}}};
  if (service::spend_ticket(home, call.address.path.back())) {
    onward.headers["Set-Cookie"] = gate.start_session();
  } else if (call.standing == Standing::stranger) {
    return sign_in_page(403, "This link has been used already, or has expired.");
  }
  return onward;
}

}  // namespace

void add_own_routes(Site& site, const Gate& gate, const service::Home& home) {
  site.add({{"GET", "/sign-in/{ticket}", "Trade a ticket from `rt dashboard` for a session cookie", {}, ""},
            [&gate, home](Call& call) { return sign_in(gate, home, call); },
            Standing::stranger});
  site.add({{"GET", "/api/openapi.json", "This description"},
            [&site](Call&) { return routes::json_response(openapi_description(site)); }});
}

}  // namespace rt::dashboard
