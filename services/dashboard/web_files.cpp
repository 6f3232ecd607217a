#include "web_files.hpp"

namespace rt::dashboard {

std::optional<routes::Response> web_file(const std::vector<std::string>& path) {
  if (!path.empty()) return std::nullopt;
  return routes::Response{.content_type = "text/plain", .body = "Signed in. See /api/rt/status.\n"};
}

}  // namespace rt::dashboard
