#include "base/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace rt {
namespace {

constexpr double max_units = 1e10;
/// Low enough that the sum over a whole group cannot overflow.
constexpr int64_t max_quantity = int64_t{1} << 49;

bool in_range(int64_t quantity) { return quantity >= 0 && quantity <= max_quantity; }

}  // namespace

Amount to_amount(double units, const std::string& what) {
  if (std::isnan(units) || units < 0 || units > max_units) {
    throw Failure(fmt::format("{} is {}, but must be from 0 to {}", what, units, max_units));
  }
  // Rounding down lets three requests of 1.0 / 3 share one unit. The nudge absorbs the error of 0.29 * 10000.
  const auto amount = static_cast<Amount>(units * one_unit + 1e-3);
  if (amount == 0 && units > 0)
    throw Failure(fmt::format("{} is {}, but the finest amount is 0.0001", what, units));
  return amount;
}

Amount Bundle::custom_amount(const std::string& name) const {
  const auto found = std::ranges::find(custom, name, &CustomAmount::name);
  return found == custom.end() ? 0 : found->amount;
}

uint32_t Bundle::threads() const {
  return static_cast<uint32_t>(std::max<Amount>(1, (cpus - overhead_cpus) / one_unit));
}

std::string Bundle::flaw() const {
  if (!in_range(memory_bytes))
    return fmt::format("`memory` is {}, but must be from 0 to 512 TiB", memory_bytes);
  if (!in_range(gpu_memory_bytes)) {
    return fmt::format("`gpu_memory` is {}, but must be from 0 to 512 TiB", gpu_memory_bytes);
  }
  if (!in_range(cpus) || !in_range(overhead_cpus) || !in_range(gpus)) return "an amount is out of range";
  if (gpus > one_unit && gpus % one_unit != 0) {
    return fmt::format("`gpus` is {}, but must be a fraction of one device or a whole number",
                       to_units(gpus));
  }
  for (size_t i = 0; i < custom.size(); ++i) {
    if (custom[i].name.empty() || !in_range(custom[i].amount) ||
        (i > 0 && custom[i - 1].name >= custom[i].name)) {
      return "each custom resource needs a name of its own and an amount";
    }
  }
  return {};
}

std::string describe(const Bundle& bundle) {
  std::vector<std::string> parts;
  if (bundle.cpus > 0) parts.push_back(counted(to_units(bundle.cpus), "CPU"));
  if (bundle.gpus > 0) parts.push_back(counted(to_units(bundle.gpus), "GPU"));
  if (bundle.memory_bytes > 0) parts.push_back(format_bytes(bundle.memory_bytes) + " of memory");
  if (bundle.gpu_memory_bytes > 0) parts.push_back(format_bytes(bundle.gpu_memory_bytes) + " of GPU memory");
  for (const CustomAmount& item : bundle.custom) {
    parts.push_back(fmt::format("{} of `{}`", to_units(item.amount), item.name));
  }
  return parts.empty() ? "no resources" : join_with_and(parts);
}

}  // namespace rt
