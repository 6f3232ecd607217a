/// A table whose parts are read, encoded and kept by the cluster's nodes.
#pragma once

#include <rt/learn/dataset.hpp>
#include <rt/rt.hpp>
#include <rt/table/parts.hpp>

namespace rt::boosting {

/// An argument that may be a value, or a ref to one that is still to come.
template <class T>
struct Input {
  Input(Ref<T> later) : ref(std::move(later)) {}
  Input(const T& value) : ref(rt::put(value)) {}
  Ref<T> ref;
};

/// Files, or patterns such as "data/*.part". Each node looks for them, and a path is one part wherever it is
/// found.
struct Paths {
  Paths(const char* one) : patterns{one} {}
  Paths(std::string one) : patterns{std::move(one)} {}
  Paths(std::vector<std::string> several) : patterns(std::move(several)) {}
  Paths(std::initializer_list<std::string> several) : patterns(several) {}
  std::vector<std::string> patterns;
};

struct LoadOptions {
  std::string label;
  /// Inferred from the label's values when unset.
  std::optional<learn::Problem> problem{};
  /// Columns that are not to be features.
  std::vector<std::string> drop{};
  /// A column of row weights.
  std::string weight{};
  table::CsvOptions csv{};
  /// Puts the parts on nodes that have a GPU, if those can read them.
  bool for_gpus = false;
  /// For rt's own use, and always last.
  rt::detail::CoAwaitGuard guard{};
};

struct Part {
  /// As its pattern matched it.
  std::string file;
  uint64_t file_bytes = 0;
  std::string node{};
  size_t rows = 0;
  /// For `learn::DatasetView`.
  Ref<std::vector<std::byte>> blob{};
};

namespace detail {

/// Where the files are looked for.
struct Search {
  std::vector<std::string> patterns;
  /// The caller's folder, for a node whose own has no match.
  std::string folder{};
  bool for_gpus = false;
};

}  // namespace detail

/// It holds refs to the rows and none of them, so it is cheap to copy and to send.
struct Matrix {
  learn::Schema schema;
  size_t rows = 0;
  /// Those that have rows, in the order of the paths.
  std::vector<Part> parts{};
  /// What was guessed or left out, a sentence each. Show them to the user.
  std::vector<std::string> notices{};
  learn::Labels labels = learn::Labels::required;
  /// With these, the parts of a lost node are read again.
  detail::Search search{};
  Ref<table::PartOptions> reading{};
};

/// Reads the rows that have a label, and infers one schema for all parts as `rt train` would.
Ref<Matrix> load(const Paths& paths, const LoadOptions& options);

/// Encodes another table as `training` is: to score on, or with `Labels::ignored` to predict every row of.
Ref<Matrix> load_like(const Input<Matrix>& training, const Paths& paths,
                      learn::Labels labels = learn::Labels::required, const table::CsvOptions& csv = {});

/// The same for a stored model's schema.
Ref<Matrix> load_like(const learn::Schema& schema, const Paths& paths,
                      learn::Labels labels = learn::Labels::required, const table::CsvOptions& csv = {});

}  // namespace rt::boosting

template <class T>
struct rt::Codec<rt::boosting::Input<T>> {
  static void write(Writer& out, const boosting::Input<T>& input) { out.write(input.ref); }
  static boosting::Input<T> read(Reader& in) { return in.read<Ref<T>>(); }
};

template <>
struct rt::Codec<rt::detail::CoAwaitGuard> {
  static void write(Writer&, const detail::CoAwaitGuard&) {}
  static detail::CoAwaitGuard read(Reader&) { return {}; }
};
