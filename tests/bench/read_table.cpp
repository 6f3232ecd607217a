// How fast one core reads a table, and how time and memory grow with ten times the rows.
// Usage: read_table [FILE]     The lines of FILE, which has no header, are repeated for the first figure.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <rt/table/csv.hpp>

namespace {

using NextLine = std::function<std::string()>;

struct Cost {
  double seconds = 1e9;
  double kib = 0;
};

/// In a new process, so that it pays for fresh memory as a command does. The time is its CPU's, user and
/// system.
Cost read_once(const std::string& path) {
  const pid_t child = fork();
  if (child == 0) _exit(rt::table::read_csv(path).blob.empty() ? 1 : 0);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error("cannot read " + path);
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss)};
}

Cost cost_of(const NextLine& next_line, std::size_t bytes) {
  constexpr int rounds = 5;
  const std::string path =
      std::filesystem::temp_directory_path() / ("read_table." + std::to_string(getpid()));
  std::ofstream file(path);
  for (std::size_t written = 0; written < bytes;) {
    const std::string line = next_line();
    file << line << '\n';
    written += line.size() + 1;
  }
  file.close();
  std::array<Cost, rounds> costs;
  std::ranges::generate(costs, [&] { return read_once(path); });
  std::filesystem::remove(path);
  std::ranges::sort(costs, {}, &Cost::seconds);
  return costs[rounds / 2];
}

void measure(const char* name, const NextLine& next_line) {
  constexpr std::size_t small_bytes = 10'000'000;
  const Cost small = cost_of(next_line, small_bytes);
  const Cost large = cost_of(next_line, 10 * small_bytes);
  std::printf("read_%s_mb_per_s %.0f\n", name, 10 * small_bytes / 1e6 / large.seconds);
  std::printf("read_%s_time_growth %.1f\n", name, large.seconds / small.seconds);
  std::printf("read_%s_memory_growth %.1f\n", name, large.kib / small.kib);
  std::fflush(stdout);
}

/// Lines of `count` times what `cells` gives.
NextLine lines_of(int count, const NextLine& cells) {
  return [=] {
    std::string line = cells();
    for (int i = 1; i < count; ++i) line.append(",").append(cells());
    return line;
  };
}

template <class... Numbers>
std::string formatted(const char* format, Numbers... numbers) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), format, numbers...);
  return text.data();
}

}  // namespace

int main(int argc, char** argv) {
  std::mt19937 random(1);
  const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
  if (argc > 1) {
    std::ifstream file(argv[1]);
    measure("file", [&] {
      std::string line;
      if (!std::getline(file, line)) std::getline(file = std::ifstream(argv[1]), line);
      return line;
    });
  }
  std::normal_distribution<double> normal(0, 100);
  measure("decimals", lines_of(20, [&] { return formatted("%.6f", normal(random)); }));
  measure("doubles", lines_of(20, [&] { return formatted("%.17g", normal(random)); }));
  measure("integers", lines_of(20, [&] { return std::to_string(below(100)); }));
  measure("events", [&] {
    return formatted("id%09d,2024-%02d-%02d %02d:%02d:00,\"Shop %d, Rome\",%d.%02d,%s", below(1'000'000'000),
                     1 + below(12), 1 + below(28), below(24), below(60), below(1000), below(500), below(100),
                     below(2) == 0 ? "true" : "false");
  });
}
