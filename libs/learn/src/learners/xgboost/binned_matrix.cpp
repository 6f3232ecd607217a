#include "learners/xgboost/binned_matrix.hpp"

#include "messages.hpp"

#include <utility>

namespace rt::learn::learners {
namespace {

/// XGBoost pulls batches through a proxy, several times over. Here there is one.
struct Batches {
  const XgBoostLibrary& library;
  void* proxy;
  std::string array;
  std::span<const char*> types;
  bool is_taken = false;

  static void reset(void* self) { static_cast<Batches*>(self)->is_taken = false; }

  static int next(void* self) {
    Batches& batches = *static_cast<Batches*>(self);
    if (std::exchange(batches.is_taken, true)) return 0;
    const XgBoostLibrary& library = batches.library;
    library.check(library.proxy_set_values(batches.proxy, batches.array.c_str()));
    library.check(
        library.matrix_set_texts(batches.proxy, "feature_type", batches.types.data(), batches.types.size()));
    return 1;
  }
};

}  // namespace

XgBoostLibrary::Handle make_binned_matrix(std::span<const float> values, const Binning& binning,
                                          void* reference) {
  const XgBoostLibrary& library = XgBoostLibrary::get();
  void* proxy = nullptr;
  library.check(library.proxy_create(&proxy));
  const XgBoostLibrary::Handle owner(proxy, library.matrix_free);
  Batches batches{library, proxy, XgBoostLibrary::array_of(values, binning.types.size()), binning.types};
  const std::string json = cat({R"({"missing":NaN,"nthread":)", std::to_string(binning.threads),
                                R"(,"max_bin":)", binning.max_bin, "}"});
  void* matrix = nullptr;
  library.check(library.matrix_from_batches(&batches, proxy, reference, Batches::reset, Batches::next,
                                            json.c_str(), &matrix));
  return {matrix, library.matrix_free};
}

}  // namespace rt::learn::learners
