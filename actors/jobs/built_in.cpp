#include "built_in.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <stdexcept>

namespace rt::jobs {
namespace {

std::atomic<bool> is_stopping = false;

}  // namespace

int run_built_in(int argc, char** argv, int (*job)(const Settings&)) {
  try {
    const Settings settings(argc, argv);
    if (!settings.has("out"))
      throw std::runtime_error(
          "this is the job behind one of rt's commands, which gives it its settings\n  run that command "
          "again");
    return job(settings);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

void stop_gently() {
  std::signal(SIGTERM, [](int) { is_stopping = true; });
}

bool is_asked_to_stop() { return is_stopping; }

}  // namespace rt::jobs
