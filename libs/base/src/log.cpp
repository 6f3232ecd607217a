#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace rt {
namespace {

spdlog::logger& logger() {
  static auto* const instance = new spdlog::logger("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *instance;
}

}  // namespace

void log_info(std::string_view message) { logger().log(spdlog::level::info, message); }
void log_warning(std::string_view message) { logger().log(spdlog::level::warn, message); }

}  // namespace rt
