/// A service's own log, on its standard error.
#pragma once

#include <string_view>

namespace rt {

void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace rt
