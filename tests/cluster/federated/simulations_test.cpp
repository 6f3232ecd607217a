// The C++ API, with the model of simulations.cpp.
#include <cmath>
#include <sstream>

#include "support/checks.hpp"
#include "support/sandbox.hpp"

namespace rt::test {
namespace {

using doctest::Approx;

std::map<std::string, double> figures_in(const Result& result) {
  REQUIRE_MESSAGE(result.status == 0, result);
  std::map<std::string, double> figures;
  std::istringstream lines(result.out);
  for (std::string name; lines >> name;) lines >> figures[name];
  return figures;
}

Words simulation(const std::string& name) { return {"submit", SIMULATIONS, "--num-cpus", "2", "--", name}; }

TEST_CASE_FIXTURE(Sandbox,
                  "strategies, replay, falling back, and late, absent and diverged clients each give the "
                  "model that they should") {
  const auto got = figures_in(rt(simulation("strategies")));
  CHECK(got.at("fedavg") == Approx(1.75));
  CHECK(got.at("dga") == Approx((std::exp(-0.5) + 2 * std::exp(-2)) / (std::exp(-0.5) + std::exp(-2))));
  CHECK(got.at("own") == Approx(15));
  CHECK(got.at("replay") == Approx((1.75 + 10) / 2));
  CHECK(got.at("fallen_back") == Approx(0.875));
  CHECK(got.at("stale_1") == 0);
  CHECK(got.at("stale_2") == Approx(1.75));
  CHECK(std::abs(got.at("dropped") - 300) < 50);
  CHECK(got.at("after_drops") == Approx(3));
  CHECK(got.at("without_diverged") == Approx(2));
  CHECK(got.at("quantised_bytes") < got.at("plain_bytes") / 7);
}

TEST_CASE_FIXTURE(
    Sandbox,
    "under every strategy, the noise in the model is what is accounted for, and updates are clipped") {
  const auto got = figures_in(rt(simulation("privacy")));
  for (const std::string kind : {"fedavg", "fedprox", "dga", "own"}) {
    INFO(kind);
    CHECK(got.at(kind + "_global") == Approx(3 * 0.5 / 16).epsilon(0.04).scale(0));
    CHECK(got.at(kind + "_local") ==
          Approx(std::sqrt(2 * std::log(1.25 / 1e-5)) * 0.5 / 2 / 4).epsilon(0.04).scale(0));
    CHECK(got.at(kind + "_epsilon") == Approx(1));
    CHECK(got.at(kind + "_length") == Approx(0.5).epsilon(0.001));
  }
}

TEST_CASE_FIXTURE(Sandbox, "100,000 clients take no memory but their data's and a few numbers each") {
  const auto peak_kib = [&](int clients) {
    Process job = rt_in_background(simulation(std::to_string(clients)));
    std::map<pid_t, int64_t> peaks;
    wait_until([&] {
      for (const pid_t pid : processes_named("rt-worker")) {
        const std::string status = try_read_file("/proc/" + std::to_string(pid) + "/status").value_or("");
        if (const size_t at = status.find("VmHWM:"); at != std::string::npos)
          peaks[pid] = std::stoll(status.substr(at + 6));
      }
      return !job.running();
    });
    const auto got = figures_in(job.wait());
    CHECK(got.at("clients") == clients);
    CHECK(got.at("weight") == Approx(1));
    int64_t all = 0;
    for (const auto& [pid, peak] : peaks) all += peak;
    return all;
  };
  const int64_t few = peak_kib(1000);
  const int64_t many = peak_kib(100'000);
  CHECK(few > 0);
  // A model for each would be 16 KB.
  CHECK_MESSAGE((many - few) * 1024 / 99'000 < 1000, few, " KiB, and then ", many);
}

}  // namespace
}  // namespace rt::test
