#include "built_in.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>

namespace rt::jobs {
namespace {

std::atomic<bool> is_stopping = false;

}  // namespace

int run_built_in(int argc, char** argv, int (*job)(const Settings&)) {
  try {
    return job({argc, argv});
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
