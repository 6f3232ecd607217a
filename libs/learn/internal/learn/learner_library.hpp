// The learning libraries are loaded when first used, so jobs that do not use them neither link nor need them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rt::learn::learners {

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> variable_value(const char* name);

/// Where a file that is installed with rt lies: beside the running program, or in ../lib/rt from there.
std::optional<std::string> installed_file(std::string_view name);

/// Throws an `Error` with the first line of `cause`. For want of memory it throws `std::bad_alloc`, which
/// tells a scheduler that the fit may succeed with fewer beside it.
[[noreturn]] void throw_failure_of(std::string_view library, std::string_view cause);

/// OpenBLAS takes a processor that is newer than itself for a Pentium 4, and then runs several times slower.
void name_processor_to_openblas();

struct LearnerLibrary {
  /// For messages.
  std::string_view title;
  std::string_view file;
  /// The environment variable that names another file.
  const char* variable;
  /// How to get `file`.
  std::string_view remedy;
  /// What the variable should name.
  std::string_view wanted;

  /// Why the file is not there, if it is not.
  std::optional<std::string> missing() const;

  /// Throws `Error`. A library is never unloaded, because its OpenMP threads outlive every call.
  void* open() const;

  /// Throws `Error` if the open library lacks the function.
  template <class Function>
  void bind(void* handle, Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(handle, name));
  }

  void* symbol(void* handle, const char* name) const;
};

}  // namespace rt::learn::learners
