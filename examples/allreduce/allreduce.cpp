// Fits a line to points that are spread over an elastic group. Members may die or come at any time.

#include <rt/collective.hpp>

namespace collective = rt::collective;

struct Line {
  int step = 0;
  std::array<double, 2> weights{};
};

Line fit(int points) {
  Line line;
  collective::elastic(line, [&] {
    while (line.step < 500) {
      std::array<double, 2> gradient{};
      for (int i = collective::rank(); i < points; i += collective::size()) {
        const double x = double(i) / points;
        const double error = line.weights[0] * x + line.weights[1] - (3 * x + 1);
        gradient[0] += error * x / points;
        gradient[1] += error / points;
      }
      collective::allreduce(gradient);
      for (const int i : {0, 1}) line.weights[i] -= gradient[i];
      if (++line.step % 50 == 0) collective::commit();
    }
  });
  return line;
}

int main() {
  const Line line = rt::get(collective::run_elastic<fit>({.least = 1, .most = 4}, {.cpus = 0.5}, 10'000));
  std::printf("y = %.2f x + %.2f\n", line.weights[0], line.weights[1]);
}
