/// How a function's outcome gets back to the runtime.
#pragma once

#include <cxxabi.h>

#include <rt/api/codec.hpp>
#include <typeinfo>

namespace rt::detail {

template <class Write>
void fulfil(rt_promise* promise, const Write& write) {
  send_encoded(write, [&](rt_source source) { return rt_fulfil(promise, source); });
}

/// Call it from a `catch` block. Running out of something keeps its kind on the way up through nested tasks.
inline void reject_with_current_exception(rt_promise* promise) noexcept {
  const std::type_info* thrown = abi::__cxa_current_exception_type();
  const char* type = thrown != nullptr ? thrown->name() : nullptr;
  try {
    throw;
  } catch (const Deadlock& error) {
    rt_reject(promise, RT_DEADLOCK, type, error.what());
  } catch (const Unschedulable& error) {
    rt_reject(promise, RT_UNSCHEDULABLE, type, error.what());
  } catch (const OutOfDisk& error) {
    rt_reject(promise, RT_OUT_OF_DISK, type, error.what());
  } catch (const OutOfMemory& error) {
    rt_reject(promise, RT_OUT_OF_MEMORY, type, error.what());
  } catch (const std::exception& error) {
    rt_reject(promise, RT_TASK_ERROR, type, error.what());
  } catch (const std::string& text) {
    rt_reject(promise, RT_TASK_ERROR, type, text.c_str());
  } catch (const char* text) {
    rt_reject(promise, RT_TASK_ERROR, type, text);
  } catch (...) {
    rt_reject(promise, RT_TASK_ERROR, type, "");
  }
}

}  // namespace rt::detail
