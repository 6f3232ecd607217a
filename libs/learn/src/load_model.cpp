#include "files.hpp"
#include "learners/common/parallel.hpp"
#include "manifest.hpp"
#include "messages.hpp"

#include <rt/learn/s3.hpp>

#include <algorithm>

namespace rt::learn {
namespace {

namespace fs = std::filesystem;
using namespace internal;

void give_all_weight_to(std::string_view name, Ensemble& model, const std::string& source) {
  const auto chosen = std::ranges::find(model.bags, name, &Bag::name);
  if (chosen == model.bags.end()) {
    std::string names;
    for (const Bag& bag : model.bags) names += cat({names.empty() ? "" : ", ", bag.name});
    throw Error(cat({source, " has no model ", in_quotes(name), "; it has ", names,
                     ", and training with --keep-all stores every one"}));
  }
  // The threshold was tuned for the whole.
  if (chosen->weight != 1) model.threshold = even_threshold;
  for (Bag& bag : model.bags) bag.weight = &bag == &*chosen ? 1 : 0;
}

/// `source` is what messages call `folder`.
Ensemble load_from(const fs::path& folder, const std::string& source, std::string_view only, int threads) {
  const auto text = read_if_there(folder / manifest_name);
  if (!text) {
    throw Error(cat({"there is no model in ", source, ": it has no ", manifest_name,
                     "; pass the folder that training wrote"}));
  }
  Manifest manifest = parse_manifest(as_text(*text), source);
  std::vector<Bag>& bags = manifest.model.bags;
  if (!only.empty() && only != ensemble_name) give_all_weight_to(only, manifest.model, source);

  Ensemble model{.schema = manifest.model.schema, .threshold = manifest.model.threshold};
  std::vector<std::size_t> files;
  std::size_t file = 0;
  for (const Bag& bag : bags) {
    for (std::size_t i = 0; is_used(bags, bag) && i < bag.folds.size(); ++i) files.push_back(file + i);
    if (is_used(bags, bag)) model.bags.push_back(bag);
    file += bag.folds.size();
  }
  std::vector<FoldModel*> folds;
  for (Bag& bag : model.bags) {
    for (FoldModel& fold : bag.folds) folds.push_back(&fold);
  }
  in_parallel(folds.size(), threads, [&](std::size_t index) {
    const std::string name = fold_file(files[index]);
    auto bytes = read_if_there(folder / name);
    if (!bytes || checksum(as_text(*bytes)) != manifest.fold_checksums[files[index]])
      throw damaged(source, name);
    folds[index]->bytes = std::move(*bytes);
  });
  return model;
}

}  // namespace

Ensemble load_ensemble(const std::string& folder, std::string_view only, int threads) try {
  if (!is_s3_url(folder)) return load_from(folder, folder, only, threads);
  const Staging staging(fs::temp_directory_path());
  download_folder(folder, staging / ".");
  return load_from(staging / ".", folder, only, threads);
} catch (const std::system_error& error) {
  throw Error(cat({"cannot load the model in ", folder, ": ", error.what()}));
}

BaggedModel load_model(const std::string& folder) {
  Ensemble model = load_ensemble(folder);
  if (model.bags.size() != 1) {
    throw Error(cat({folder, " holds an ensemble of ", counted(model.bags.size(), "model"),
                     "; load it with Predictor or load_ensemble"}));
  }
  return {model.bags[0].learner, std::move(model.schema), std::move(model.bags[0].folds)};
}

}  // namespace rt::learn
