#include <doctest/doctest.h>

#include <cmath>

#include "base/bundle.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

using namespace rt;

TEST_CASE("fractions are exact, and three thirds fit in one") {
  CHECK(to_amount(0.29, "x") == 2900);
  CHECK(3 * to_amount(1.0 / 3, "x") <= one_unit);
  for (const double bad : {-1.0, 1e-7, 1e30, std::nan("")}) CHECK_THROWS_AS(to_amount(bad, "x"), Failure);
}

TEST_CASE("a bundle's threads are its CPUs less the overhead, and at least one") {
  CHECK(Bundle{8 * one_unit, 2 * one_unit}.threads() == 6);
  CHECK(Bundle{one_unit, 2 * one_unit}.threads() == 1);
  CHECK(Bundle{one_unit / 2}.threads() == 1);
}

TEST_CASE("a bundle reads as a sentence") {
  const Bundle bundle{
      .cpus = one_unit, .gpus = one_unit / 2, .memory_bytes = 3 << 29, .custom = {{"disk", 2 * one_unit}}};
  CHECK(describe(bundle) == "1 CPU, 0.5 GPUs, 1.5 GiB of memory and 2 of `disk`");
}

TEST_CASE("sizes are read as people type them") {
  CHECK(parse_bytes("1000") == 1000);
  CHECK(parse_bytes("64MiB") == 64 << 20);
  CHECK(parse_bytes("1.5g") == 3U << 29);
  CHECK(parse_bytes("2 GB") == 2'000'000'000);
  for (const char* bad : {"", "lots", "-1", "3 parsecs", "nan"}) CHECK_THROWS_AS(parse_bytes(bad), Failure);
}
