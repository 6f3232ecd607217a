#pragma once

#include <rt/federated/federated.hpp>

#include "optimizer.hpp"

namespace rt::federated {

/// All that the next round depends on. checkpoint.cpp stores it.
struct State {
  /// How many rounds are done.
  int64_t round = 0;
  std::vector<float> weights{};
  Moments moments{};
  /// The weighted sum of the updates that come a round late, and after it that of their weights. Empty if
  /// there is none.
  std::vector<double> stale{};
  std::optional<double> last_loss{};
  /// By validation; a merit is higher for the better model. The weights are kept only to fall back to.
  std::optional<double> best_merit{};
  std::vector<float> best_weights{};
  /// Validations with no gain: in all, and since the last gain or plateau.
  int64_t setbacks = 0;
  int64_t recent_setbacks = 0;
  int64_t plateaus = 0;
  /// Under local privacy, how often each client has taken part.
  std::vector<uint32_t> turns{};
};

}  // namespace rt::federated
