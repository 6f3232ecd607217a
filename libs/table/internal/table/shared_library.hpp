// A job links these archives and nothing else, so what only some jobs need is loaded when it is first used.
#pragma once

#include <table/words.hpp>

#include <dlfcn.h>

namespace rt::table::internal {

/// A system library that stays loaded. Throws `Failure`, with `advice`, if it or a function is not there.
template <class Failure>
class SharedLibrary {
 public:
  SharedLibrary(const char* name, const char* advice) : advice_(advice), handle_(dlopen(name, RTLD_NOW)) {
    if (handle_ == nullptr) fail();
  }

  /// `Function` is the `decltype` of the function that the library's header declares.
  template <class Function>
  Function* find(const char* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) fail();
    return reinterpret_cast<Function*>(address);
  }

 private:
  [[noreturn]] void fail() const {
    const char* const cause = dlerror();
    throw Failure(cat({"cannot load ", cause != nullptr ? cause : "a library", "; ", advice_}));
  }

  const char* advice_;
  void* handle_;
};

}  // namespace rt::table::internal
