/// A constructor has no address and so no signature to read. Its parameters are worked out from the
/// arguments.
#pragma once

#include <rt/api/functions.hpp>

namespace rt::detail {

template <class T>
struct Resolve {
  using Type = Stored<T>;
};
template <class T>
struct Resolve<Ref<T>> {
  using Type = std::conditional_t<std::is_void_v<T>, Ref<T>, T>;
};

template <class T>
struct InPlace {
  using Type = T;
};
template <class T>
  requires FlatRun<std::vector<T>>
struct InPlace<std::vector<T>> {
  using Type = std::span<const T>;
};
template <>
struct InPlace<std::string> {
  using Type = std::string_view;
};

template <class T, class Indices, class... Arguments>
struct Deduce;

template <class T, size_t... I, class... Arguments>
struct Deduce<T, std::index_sequence<I...>, Arguments...> {
  template <class Argument>
  using Value = typename Resolve<Argument>::Type;
  static constexpr bool takes_values = std::is_constructible_v<T, Value<Arguments>...>;

  /// A ref stays a ref only where the constructor will not take its value.
  template <size_t At, class Argument>
  static constexpr bool takes_ref =
      !takes_values && is_ref<Argument> &&
      std::is_constructible_v<T, std::conditional_t<I == At, Argument, Any<I>>...>;
  using Owned = std::tuple<std::conditional_t<takes_ref<I, Arguments>, Arguments, Value<Arguments>>...>;

  /// Data is read in place wherever the constructor takes a view of it.
  template <size_t At>
  using Viewed = typename InPlace<std::tuple_element_t<At, Owned>>::Type;
  template <size_t At>
  static constexpr bool takes_view =
      !std::is_same_v<Viewed<At>, std::tuple_element_t<At, Owned>> &&
      std::is_constructible_v<T, std::conditional_t<I == At, Viewed<At>, std::tuple_element_t<I, Owned>>...>;

  static constexpr bool is_valid = std::is_constructible_v<T, std::tuple_element_t<I, Owned>...>;
  static constexpr bool keeps_arguments =
      ((takes_view<I> || borrows<std::tuple_element_t<I, Owned>>()) || ...);
  using Parameters = List<std::conditional_t<takes_view<I>, Viewed<I>, std::tuple_element_t<I, Owned>>...>;
};

template <class T, class... Arguments>
using Construction = Deduce<T, std::index_sequence_for<Arguments...>, std::decay_t<Arguments>...>;

/// An actor that has both comes back from a restart with its state.
template <class T>
concept Saves = requires(T& actor) { actor.restore(actor.save()); };

/// A failure ends the actor, since going on would let callers see results that a restart then undoes.
template <class T>
void save_state(void* self) noexcept {
  const auto& state = static_cast<T*>(self)->save();
  send_encoded([&](Writer& out) { write_stored(out, state); }, rt_save);
}

template <class T, class Parameters>
struct Constructor {
  /// The arguments live as long as the actor, so a constructor may keep a reference to one.
  struct Instance {
    explicit Instance(const rt_call& call)
        : arguments(read_arguments(Parameters{}, call)),
          self(std::apply([](auto&... argument) { return T(std::move(argument)...); }, arguments)) {}
    decltype(read_arguments(Parameters{}, rt_call{})) arguments;
    T self;
  };

  static void thunk(const rt_call* call) noexcept {
    // A worker holds one actor in its life.
    static Instance* instance = nullptr;
    try {
      instance = new Instance(*call);
      void (*save)(void*) = nullptr;
      if constexpr (Saves<T>) {
        save = save_state<T>;
        using State = Stored<decltype(instance->self.save())>;
        if (call->saved_state != nullptr) instance->self.restore(Reader(*call->saved_state).read<State>());
      }
      rt_become(
          call->promise, &instance->self, [](void*) { delete instance; }, save);
    } catch (...) {
      reject_with_current_exception(call->promise);
    }
  }

  static inline const rt_function* const function =
      rt_register(&thunk, typeid(T).name(), typeid(Constructor).name());
};

/// A span argument, which no constructor of a vector converts.
template <class Parameter, class Argument>
decltype(auto) own_if_needed(Argument&& argument) {
  if constexpr (Fits<Argument, Parameter> || std::is_constructible_v<Parameter, Argument>) {
    return std::forward<Argument>(argument);
  } else {
    return Parameter(argument.begin(), argument.end());
  }
}

template <class T, class... Arguments>
void construct(const rt_options& options, int64_t count, uint32_t flags, rt_ref** actors,
               Arguments&&... arguments) {
  using Deduced = Construction<T, Arguments...>;
  if constexpr (!Deduced::is_valid) {
    static_assert(never<T>,
                  "rt: the actor's class has no constructor that takes these arguments (text arrives as a "
                  "std::string)");
  } else {
    static_assert(
        Saves<T> || !requires(T& actor) { actor.save(), &T::restore; },
        "rt: `restore` must take what `save` returns, by value or by const reference");
    using Parameters = typename Deduced::Parameters;
    if (Deduced::keeps_arguments) flags |= RT_SPAWN_KEEPS_ARGUMENTS;
    if (Saves<T>) flags |= RT_SPAWN_SAVES;
    const auto send = [&](rt_source source) {
      return rt_spawn(Constructor<T, Parameters>::function, &options, source, count, flags, actors);
    };
    [&]<class... Each>(List<Each...> parameters) {
      send_arguments(parameters, send, own_if_needed<Each>(std::forward<Arguments>(arguments))...);
    }(Parameters{});
  }
}

}  // namespace rt::detail
