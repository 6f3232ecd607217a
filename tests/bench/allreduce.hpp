/// How rt and Open MPI time an allreduce of floats. peers/torch_allreduce.py does the same.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

/// Lines of a name and the median, over five stretches after one to warm up, of a call's microseconds.
template <class Allreduce>
std::string time_allreduces(const std::string& prefix, Allreduce allreduce) {
  struct Size {
    const char* name;
    size_t bytes;
    int calls;
  };
  std::string lines;
  for (const Size size : {Size{"4kib", 4 << 10, 400}, Size{"64mib", 64 << 20, 3}}) {
    std::vector<float> numbers(size.bytes / sizeof(float));
    std::array<double, 6> stretches{};
    for (double& each : stretches) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < size.calls; ++call) allreduce(numbers);
      each = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
             size.calls;
    }
    std::sort(stretches.begin() + 1, stretches.end());
    lines += prefix + "_" + size.name + "_us " + std::to_string(stretches[3]) + "\n";
  }
  return lines;
}
