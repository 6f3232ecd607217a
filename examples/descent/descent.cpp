// Tries three step sizes at once. The dashboard plots them under Runs, and /metrics counts the steps.
#include <rt/rt.hpp>

const rt::metrics::Counter steps("descent_steps_total", "Steps that were taken.");

double descend(double rate, const std::string& label) {
  const rt::Run run("descent");
  double x = 10;
  for (int step = 0; step < 50; ++step) {
    run.log("loss", step, x * x, label);
    steps.add();
    x -= rate * 2 * x;
  }
  return x * x;
}

int main() {
  const auto slow = rt::remote<descend>(0.01, "slow");
  const auto brisk = rt::remote<descend>(0.03, "brisk");
  const auto fast = rt::remote<descend>(0.1, "fast");
  rt::Run("descent").table("results", {"rate", "loss"},
                           {{0.01, rt::get(slow)}, {0.03, rt::get(brisk)}, {0.1, rt::get(fast)}});
  std::printf("%.3f\n", rt::get(brisk));  // 0.205
}
