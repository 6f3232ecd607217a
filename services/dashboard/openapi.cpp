// The OpenAPI description, from the table by which requests are routed.
#include "base/text.hpp"
#include "site.hpp"

namespace rt::dashboard {
namespace {

Json object_of(std::string_view key, Json value) { return Json::object().set(key, std::move(value)); }

Json content(const std::string& type, std::string_view schema = "") {
  return object_of(type, schema.empty() ? Json::object() : object_of("schema", Json::parse(schema)));
}

Json parameters_of(const routes::RouteInfo& info) {
  Json::Array parameters;
  for (const std::string& part : split(info.path, '/')) {
    if (!part.starts_with('{')) continue;
    parameters.push_back(
        object_of("name", part.substr(1, part.size() - 2))
            .set("in", "path")
            .set("required", true)
            .set("schema", object_of("type", info.path.starts_with("/api/rt/") ? "integer" : "string")));
  }
  for (const routes::Parameter& each : info.query) {
    Json schema = object_of("type", each.type);
    if (each.type == "integer") schema.set("minimum", 0);
    if (each.most != UINT64_MAX) schema.set(each.type == "integer" ? "maximum" : "maxLength", each.most);
    parameters.push_back(object_of("name", each.name)
                             .set("in", "query")
                             .set("description", each.meaning)
                             .set("schema", std::move(schema)));
  }
  return parameters;
}

/// A route with no content type only redirects.
Json responses_of(const Route& route) {
  const std::string& type = route.info.content_type;
  Json responses = route.talk ? object_of("101", object_of("description", "A WebSocket of text frames"))
                   : type.empty()
                       ? object_of("303", object_of("description", "On to the pages"))
                       : object_of("200", object_of("description", "Success").set("content", content(type)));
  return responses.set("default", object_of("$ref", "#/components/responses/Error"));
}

Json operation_of(const Route& route) {
  Json::Array security;
  if (route.needs != Standing::stranger) security.push_back(object_of("bearer", Json::Array()));
  Json operation = object_of("summary", route.info.summary)
                       .set("security", std::move(security))
                       .set("parameters", parameters_of(route.info))
                       .set("responses", responses_of(route));
  if (route.body.max_bytes == 0) return operation;
  return operation.set("requestBody",
                       object_of("required", true)
                           .set("description", "At most " + format_bytes(route.body.max_bytes))
                           .set("content", content(route.body.content_type, route.body.schema)));
}

constexpr std::string_view components = R"({
  "securitySchemes": {
    "bearer": {"type": "http", "scheme": "bearer", "description": "The content of RT_HOME/http-token"}
  },
  "responses": {
    "Error": {
      "description": "401 with no token, 403 with a wrong one. Ray's lists give the cause as `msg`.",
      "content": {"application/json": {"schema": {"type": "object", "properties": {"error": {"type": "string"}}}}}
    }
  }
})";

}  // namespace

Json openapi_description(const Site& site) {
  Json paths = Json::object();
  for (const Route& route : site.all()) {
    Json item = paths[route.info.path].is_null() ? Json::object() : paths[route.info.path];
    paths.set(route.info.path, item.set(lower_case(route.info.method), operation_of(route)));
  }
  return object_of("openapi", "3.0.3")
      .set("info", object_of("title", "rt").set("version", RT_VERSION))
      .set("paths", std::move(paths))
      .set("components", Json::parse(components));
}

}  // namespace rt::dashboard
