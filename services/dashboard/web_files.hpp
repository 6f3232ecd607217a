#pragma once

#include <optional>

#include "routes/http.hpp"

namespace rt::dashboard {

/// The page or the file at `path`, which is as in a Request.
std::optional<routes::Response> web_file(const std::vector<std::string>& path);

}  // namespace rt::dashboard
