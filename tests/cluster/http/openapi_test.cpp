#include <fmt/core.h>

#include <regex>

#include "client.hpp"

namespace rt::test {
namespace {

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

/// With ids that nothing has, so that no request does harm.
std::string example_of(const std::string& pattern) {
  return std::regex_replace(pattern, std::regex(R"(\{\w+\})"), "77");
}

TEST_CASE_FIXTURE(Dashboard,
                  "the OpenAPI description has the methods that are served, and their need of the token") {
  const Json paths = get("/api/openapi.json")["paths"];
  for (const char* known : {"/api/jobs/", "/api/v0/tasks", "/api/rt/jobs/{job}/lines", "/metrics"})
    CHECK_FALSE(paths[known].is_null());
  for (const auto& path : paths.members()) {
    for (const char* method : {"get", "put", "post", "delete", "patch"}) {
      const Json& operation = path.second[method];
      const std::string line = upper_case(method) + " " + example_of(path.first);
      const Reply reply = call(line);
      INFO(line, ": ", reply.body);
      CHECK_FALSE(contains(reply.body, "no such route"));
      CHECK((reply.status == 405) == operation.is_null());
      const bool is_open = !operation.is_null() && operation["security"].items().empty();
      CHECK((send(line).status != 401) == is_open);
      CHECK(is_open == (line == "GET /api/healthz" || line == "GET /sign-in/77"));
      if (reply.status == 200 && !operation.is_null())
        CHECK(reply.headers.at("Content-Type")
                  .starts_with(operation["responses"]["200"]["content"].members().at(0).first));
    }
  }
}

TEST_CASE_FIXTURE(Dashboard, "the manual names each route of the OpenAPI description, and no other") {
  const std::string manual = read_file(RT_SOURCE_DIR "/docs/http-api.md");
  const Json paths = get("/api/openapi.json")["paths"];
  size_t count = 0;
  for (const auto& path : paths.members()) {
    for (const auto& operation : path.second.members()) {
      const std::string row = fmt::format("\n| `{} {}`", upper_case(operation.first), path.first);
      CHECK_MESSAGE(contains(manual, row), row);
      ++count;
    }
  }
  size_t named = 0;
  for (const char* method : {"GET", "PUT", "POST", "DELETE"})
    named += occurrences(manual, fmt::format("\n| `{} /", method));
  CHECK(named == count);
}

}  // namespace
}  // namespace rt::test
