#include "learners/ranks/ranks.hpp"
#include "messages.hpp"

#include <table/cell_text.hpp>

namespace rt::learn {

std::string_view to_string(BoosterKind kind) { return kind == BoosterKind::xgboost ? "XGBoost" : "LightGBM"; }

BoosterKind parse_booster(std::string_view name) {
  for (BoosterKind kind : {BoosterKind::xgboost, BoosterKind::lightgbm}) {
    if (table::internal::same_letters(to_string(kind), name)) return kind;
  }
  throw Error(cat({"there is no booster ", in_quotes(name), "; choose xgboost or lightgbm"}));
}

LocalRows::LocalRows(std::span<const Slice> slices) {
  std::size_t cells = 0;
  for (const Slice& slice : slices) cells += slice.count * slice.data.features();
  values.reserve(cells);
  const auto append = [](auto& to, auto from) { to.insert(to.end(), from.begin(), from.end()); };
  for (const auto& [data, first, count, place] : slices) {
    if (first + count > data.labels().size())
      throw Error("a slice has rows that are not labelled rows of its dataset");
    if (count == 0) continue;
    places[place] = {labels.size(), count};
    if (!data.weights().empty()) {
      weights.resize(labels.size(), 1);
      append(weights, data.weights().subspan(first, count));
    }
    append(labels, data.labels().subspan(first, count));
    append(values, std::span(data.row(first).data(), count * data.features()));
  }
  if (!weights.empty()) weights.resize(labels.size(), 1);
}

std::unique_ptr<Booster> start_booster(BoosterKind kind, const BoosterRequest& request) {
  if (request.sets.empty() || request.sets[0].rows() == 0)
    throw Error("every rank of a booster needs a row to train on");
  return kind == BoosterKind::xgboost ? learners::start_xgboost_rank(request)
                                      : learners::start_lightgbm_rank(request);
}

}  // namespace rt::learn
