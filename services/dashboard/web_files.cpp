#include "web_files.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rt::dashboard {
namespace {

struct File {
  std::string_view name;
  std::string_view content;
};

constexpr File files[] = {
#include "web_files.inc"
};

/// The first parts of the addresses that app.js has a view for.
constexpr std::array<std::string_view, 8> sections{"nodes",  "jobs",    "tasks",    "actors",
                                                   "groups", "objects", "timeline", "runs"};

std::string content_type(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  const std::string kind = name.ends_with(".js") ? "javascript" : name.ends_with(".css") ? "css" : "html";
  return "text/" + kind + "; charset=utf-8";
}

}  // namespace

std::optional<routes::Response> web_file(const std::vector<std::string>& path) {
  const bool is_view = path.empty() || std::ranges::count(sections, path[0]) > 0;
  if (!is_view && path[0] != "assets") return std::nullopt;
  const std::string name = is_view ? "index.html" : join({path.begin() + 1, path.end()}, "/");
  const File* file = std::ranges::find(files, name, &File::name);
  if (file == std::end(files)) return std::nullopt;
  return routes::Response{.content_type = content_type(name), .body = std::string(file->content)};
}

}  // namespace rt::dashboard
