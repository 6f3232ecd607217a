#include "uses.hpp"

#include "label.hpp"
#include "messages.hpp"

namespace rt::learn::internal {

std::vector<ColumnUse> given_uses(table::TableView table, const DatasetOptions& options) {
  std::vector<ColumnUse> uses(table.columns(), ColumnUse::feature);
  const auto assign = [&](const std::string& name, ColumnUse use) {
    ColumnUse& slot = uses[table.index_of(name)];
    if (slot != ColumnUse::feature) {
      throw Error(
          cat({about_column(table.source(), name), "it can be only one of --label, --weight and --group"}));
    }
    slot = use;
  };
  assign(options.label, ColumnUse::label);
  if (!options.weight.empty()) assign(options.weight, ColumnUse::weight);
  if (!options.group.empty()) assign(options.group, ColumnUse::group);
  for (const std::string& name : options.drop) {
    if (uses[table.index_of(name)] == ColumnUse::feature) assign(name, ColumnUse::dropped);
  }
  return uses;
}

void remark_on_uses(Dataset& dataset, std::string_view source) {
  const auto tell = [&](ColumnUse use, std::string_view reason) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < dataset.uses.size(); ++index) {
      if (dataset.uses[index] == use) names.push_back(dataset.schema.columns[index]);
    }
    if (!names.empty()) dataset.notices.push_back(cat({source, ": not used, ", reason, ": ", listed(names)}));
  };
  tell(ColumnUse::constant, "for having one value");
  tell(ColumnUse::unique, "for having another text in nearly every row");
  if (dataset.schema.features.empty()) {
    throw Error(cat({source,
                     " has no column to learn from: apart from the label, each is dropped, has one "
                     "value, or has another text in nearly every row"}));
  }
}

}  // namespace rt::learn::internal
