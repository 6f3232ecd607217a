#include "learners/lightgbm/lightgbm_parameters.hpp"

#include "learners/common/rows.hpp"
#include "messages.hpp"

#include <algorithm>
#include <climits>

namespace rt::learn::learners {

std::string lightgbm_parameters(std::map<std::string, std::string> parameters, DatasetView data,
                                std::size_t train_rows, std::uint64_t seed, int threads) {
  std::string categorical;
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    if (data.category_count(feature) > 0)
      categorical += cat({categorical.empty() ? "" : ",", std::to_string(feature)});
  }
  const auto unless_given = [&](const char* name, std::string_view value) {
    if (!value.empty()) parameters.emplace(name, value);
  };
  unless_given("objective", to_string(data.problem()));
  unless_given("num_class", std::to_string(raw_outputs(data)));
  unless_given("categorical_feature", categorical);
  unless_given("seed", std::to_string(seed % INT_MAX));
  unless_given("num_threads", std::to_string(threads));
  unless_given("verbosity", "-1");
  // At the usual 20 rows a leaf, a table of a few dozen rows could not be split at all.
  unless_given("min_data_in_leaf", std::to_string(std::clamp<std::size_t>(train_rows / 10, 1, 20)));
  // These four keep each sum on one thread. Row-wise and sparse histograms, and LightGBM's own metrics,
  // add up a part from each thread, so their last bits would depend on the thread count.
  unless_given("deterministic", "true");
  unless_given("force_col_wise", "true");
  unless_given("is_enable_sparse", "false");
  unless_given("metric", "None");

  std::string text;
  for (const auto& [name, value] : parameters) {
    if (cat({name, value}).find_first_of(" \t\r\n=") != std::string::npos) {
      throw Error(
          cat({"the LightGBM parameter ", in_quotes(name), " has a space or an equals sign; remove it"}));
    }
    text += cat({name, "=", value, " "});
  }
  return text;
}

}  // namespace rt::learn::learners
