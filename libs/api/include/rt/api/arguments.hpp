/// Matches a call's arguments to a function's parameters, and carries them across.
#pragma once

#include <rt/api/codec.hpp>
#include <rt/api/ref.hpp>

namespace rt::detail {

template <class T>
inline constexpr bool is_ref = false;
template <class T>
inline constexpr bool is_ref<Ref<T>> = true;

/// A `Ref` stands for its value, unless the parameter asks for the ref itself.
template <class Argument, class Parameter>
concept StandsFor = std::is_same_v<std::remove_cvref_t<Argument>, Ref<Stored<Parameter>>>;

template <class Argument, class Parameter>
concept Fits = StandsFor<Argument, Parameter> || std::is_convertible_v<Argument, std::decay_t<Parameter>>;

template <class Parameter>
concept WritesBack =
    std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>>;

/// Raises one short compile error, and returns false, unless the arguments fit.
template <class... Parameters, class... Arguments>
constexpr bool check_arguments(List<Parameters...>, List<Arguments...>) {
  if constexpr (sizeof...(Parameters) != sizeof...(Arguments)) {
    static_assert(never<List<Arguments...>>,
                  "rt: wrong number of arguments. Default arguments do not apply, a braced list needs its "
                  "type, and a function that takes an rt::Yield is started with `stream`");
    return false;
  } else if constexpr ((WritesBack<Parameters> || ...) ||
                       (std::is_pointer_v<std::decay_t<Parameters>> || ...)) {
    static_assert(never<List<Arguments...>>,
                  "rt: a remote function gets copies, so it can take no pointer or non-const reference: take "
                  "a value, a const reference or a std::span");
    return false;
  } else if constexpr (!(Fits<Arguments, Parameters> && ...)) {
    static_assert(never<List<Arguments...>>,
                  "rt: an argument neither converts to its parameter's type nor is a Ref of that type");
    return false;
  } else {
    return true;
  }
}

/// Converts before anything is written, since writing may happen twice and a conversion may move.
template <class Parameter, class Argument>
decltype(auto) convert(Argument&& argument) {
  using Wanted = std::decay_t<Parameter>;
  if constexpr (StandsFor<Argument, Parameter> || std::is_same_v<std::remove_cvref_t<Argument>, Wanted>) {
    return std::as_const(argument);
  } else {
    return static_cast<Wanted>(std::forward<Argument>(argument));
  }
}

template <class Parameter, class Argument>
void write_argument(Writer& out, const Argument& argument) {
  constexpr bool is_dependency = StandsFor<Argument, Parameter>;
  out.write(is_dependency);
  if constexpr (is_dependency) {
    rt_sink_depend(&out.sink(), Access::handle(argument).required());
  } else {
    out.write(argument);
  }
}

/// Calls `send(rt_source)` with the encoded arguments.
template <class... Parameters, class Send, class... Arguments>
void send_arguments(List<Parameters...>, const Send& send, Arguments&&... arguments) {
  [&](const auto&... converted) {
    send_encoded([&]([[maybe_unused]] Writer& out) { (write_argument<Parameters>(out, converted), ...); },
                 send);
  }(convert<Parameters>(std::forward<Arguments>(arguments))...);
}

class ArgumentReader {
 public:
  explicit ArgumentReader(const rt_call& call)
      : inline_(call.arguments), next_dependency_(call.dependencies) {}

  template <class T>
  T next() {
    if (inline_.read<bool>()) return Reader(*next_dependency_++).read<T>();
    return inline_.read<T>();
  }

 private:
  Reader inline_;
  const rt_bytes* next_dependency_;
};

template <class... Parameters>
std::tuple<std::decay_t<Parameters>...> read_arguments(List<Parameters...>, const rt_call& call) {
  [[maybe_unused]] ArgumentReader in(call);
  return std::tuple<std::decay_t<Parameters>...>{in.next<std::decay_t<Parameters>>()...};
}

}  // namespace rt::detail
