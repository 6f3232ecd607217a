/// Thunks: what a worker calls. Naming one registers it when the job's library loads, in every process.
#pragma once

#include <rt/api/arguments.hpp>
#include <rt/api/later.hpp>
#include <rt/api/promise.hpp>

namespace rt::detail {

template <class Returned, class... Taken>
struct SignatureOf {
  using Return = Returned;
  using Parameters = List<Taken...>;
};
template <class R, class... P>
SignatureOf<R, P...> signature_of(R (*)(P...));
template <class R, class C, class... P>
SignatureOf<R, P...> signature_of(R (C::*)(P...));
template <class R, class C, class... P>
SignatureOf<R, P...> signature_of(R (C::*)(P...) const);
template <class R, class C, class... P>
SignatureOf<R, P...> signature_of(R (C::*)(P...) &);
template <class R, class C, class... P>
SignatureOf<R, P...> signature_of(R (C::*)(P...) const&);
template <class Lambda>
auto signature_of(Lambda) -> decltype(signature_of(&Lambda::operator()));

template <auto Function>
using Signature = decltype(signature_of(Function));

/// <rt/async.hpp> adds the case of a function that returns an `Async`.
template <class Return>
struct Outcome {
  using Type = Stored<Return>;
  static constexpr bool is_deferred = false;
};
template <class T>
struct Outcome<Later<T>> {
  using Type = T;
  static constexpr bool is_deferred = true;
};
template <auto Function>
using OutcomeOf = Outcome<std::remove_cvref_t<typename Signature<Function>::Return>>;

/// What calling `Function` remotely returns.
template <auto Function>
using ResultRef = Ref<typename OutcomeOf<Function>::Type>;

template <auto Named>
const char* spell() {
  return __PRETTY_FUNCTION__;
}

/// Its mangled name is how one job finds a method in another, whatever compiled them. So it can never be
/// renamed.
template <class Self, class Type, Type Function>
struct MethodKey {};

/// `Self` is void for a task.
template <class Self, auto Function>
struct Callable {
  static void thunk(const rt_call* call) noexcept {
    try {
      auto arguments = read_arguments(typename Signature<Function>::Parameters{}, *call);
      if constexpr (requires { OutcomeOf<Function>::is_async; }) {
        OutcomeOf<Function>::template start<Self, Function>(*call, std::move(arguments));
      } else {
        std::apply([call](auto&... argument) { invoke(*call, std::move(argument)...); }, arguments);
      }
    } catch (...) {
      reject_with_current_exception(call->promise);
    }
  }

  template <class... Arguments>
  static void invoke(const rt_call& call, Arguments&&... arguments) {
    const auto run = [&]() -> decltype(auto) {
      if constexpr (!std::is_member_pointer_v<decltype(Function)>) {
        return Function(std::forward<Arguments>(arguments)...);
      } else {
        return (static_cast<Self*>(call.self)->*Function)(std::forward<Arguments>(arguments)...);
      }
    };
    if constexpr (OutcomeOf<Function>::is_deferred) {
      run().bind(call.promise);
    } else if constexpr (std::is_void_v<typename Signature<Function>::Return>) {
      run();
      fulfil(call.promise, [](Writer&) {});
    } else {
      const auto& result = run();
      fulfil(call.promise, [&](Writer& out) { write_stored(out, result); });
    }
  }

  static inline const rt_function* const function =
      rt_register(&thunk, spell<Function>(), typeid(MethodKey<Self, decltype(Function), Function>).name());
};

template <auto Function, class Self, class... Arguments>
ResultRef<Function> submit(rt_ref* actor, const rt_options* options, Arguments&&... arguments) {
  using Parameters = typename Signature<Function>::Parameters;
  rt_ref* result = nullptr;
  const auto send = [&](rt_source source) {
    return rt_submit(Callable<Self, Function>::function, actor, options, source, &result);
  };
  send_arguments(Parameters{}, send, std::forward<Arguments>(arguments)...);
  return Access::make<ResultRef<Function>>(Handle(result));
}

/// Callers test this under `if constexpr`, so that a mistake gives one error and no cascade.
template <auto Function, class... Arguments>
inline constexpr bool accepts =
    check_arguments(typename Signature<Function>::Parameters{}, List<Arguments...>{});

}  // namespace rt::detail
