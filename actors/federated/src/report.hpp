#pragma once

#include <rt/federated/federated.hpp>

#include "base/json.hpp"

namespace rt::federated {

/// As metrics.json and a checkpoint have it.
Json to_json(const Round& round);
Round round_from(const Json& json);

/// Adds its points to the dashboard's charts.
void plot(const Run& run, const Round& round);

}  // namespace rt::federated
