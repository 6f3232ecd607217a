/// How numbers, containers and plain structs travel. The bytes are part of the interface between jobs, since
/// one job can call another's actor, so they never change.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <optional>
#include <rt/api/fields.hpp>
#include <rt/api/stream.hpp>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace rt {
namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept Container = requires(T items, typename T::value_type item) {
  items.size();
  items.insert(items.end(), std::move(item));
};

template <class T>
concept ForwardList = requires(T items) { items.before_begin(); };

template <class T>
inline constexpr bool is_array = false;
template <class T, size_t N>
inline constexpr bool is_array<std::array<T, N>> = true;

/// Whether a `T` is nothing but numbers, so that a run of them can be copied whole or read in place.
template <class T>
constexpr bool is_flat() {
  if constexpr (!std::is_trivially_copyable_v<T> || alignof(T) > 16 ||
                !requires { typename Codec<T>::BuiltIn; }) {
    return false;
  } else if constexpr (is_array<T>) {
    return is_flat<typename T::value_type>();
  } else if constexpr (is_plain_struct<T>()) {
    return []<class... Fields>(List<Fields...>) { return (is_flat<Fields>() && ...); }(FieldTypes<T>{});
  } else {
    return Number<T>;
  }
}

template <class T>
concept FlatRun = Container<T> && requires(T items) { items.data(); } && is_flat<typename T::value_type>();

template <class T>
void write_run(Writer& out, const T* data, size_t count) {
  out.write<uint64_t>(count);
  out.align(alignof(T));
  out.write_bytes(data, count * sizeof(T));
}

template <class T>
std::span<const T> read_run(Reader& in) {
  const auto count = in.read<uint64_t>();
  in.align(alignof(T));
  return {static_cast<const T*>(in.borrow(count, sizeof(T))), count};
}

/// Pairs and tuples.
template <class T, class... Items>
struct TupleCodec {
  using OfParts = void;
  static void write(Writer& out, const T& value) {
    std::apply([&](const auto&... item) { (out.write(item), ...); }, value);
  }
  static T read([[maybe_unused]] Reader& in) { return T{in.read<std::remove_const_t<Items>>()...}; }
};

template <class>
inline constexpr bool never = false;

}  // namespace detail

template <class T>
struct Codec {
  using BuiltIn = void;

  static void write(Writer& out, const T& value) {
    if constexpr (detail::Number<T>) {
      out.write_bytes(&value, sizeof value);
    } else if constexpr (detail::FlatRun<T>) {
      detail::write_run(out, value.data(), value.size());
    } else if constexpr (detail::Container<T> || detail::ForwardList<T> || detail::is_array<T>) {
      if constexpr (!detail::is_array<T>) out.write<uint64_t>(std::distance(value.begin(), value.end()));
      for (const auto& item : value) out.write<typename T::value_type>(item);
    } else if constexpr (detail::is_plain_struct<T>()) {
      detail::visit_fields(value, [&](const auto&... field) { (out.write(field), ...); });
    } else {
      static_assert(
          detail::never<T>,
          "rt cannot send this type. Pointers never travel; for a class with private members, a base, "
          "a C array or over 32 fields, specialise rt::Codec<T>");
    }
  }

  static T read(Reader& in) {
    if constexpr (detail::Number<T>) {
      T value;
      in.read_bytes(&value, sizeof value);
      return value;
    } else if constexpr (detail::FlatRun<T>) {
      const auto run = detail::read_run<typename T::value_type>(in);
      return T(run.data(), run.data() + run.size());
    } else if constexpr (detail::Container<T>) {
      T items;
      for (auto left = in.read<uint64_t>(); left > 0; --left) {
        items.insert(items.end(), in.read<typename T::value_type>());
      }
      return items;
    } else if constexpr (detail::ForwardList<T>) {
      T items;
      for (auto left = in.read<uint64_t>(); left > 0; --left)
        items.push_front(in.read<typename T::value_type>());
      items.reverse();
      return items;
    } else if constexpr (detail::is_array<T>) {
      T items{};
      for (auto& item : items) item = in.read<typename T::value_type>();
      return items;
    } else if constexpr (detail::is_plain_struct<T>()) {
      return [&]<class... Fields>(detail::List<Fields...>) {
        return T{in.read<Fields>()...};
      }(detail::FieldTypes<T>{});
    } else {
      // Whoever reads a type also writes it, and `write` has the one error message.
      std::terminate();
    }
  }
};

/// Written as a vector is, and read in place.
template <class T>
struct Codec<std::span<const T>> {
  static_assert(detail::is_flat<T>() && !std::is_same_v<T, bool>,
                "only numbers and plain structs of numbers can be read in place: take a std::vector");
  static void write(Writer& out, std::span<const T> run) { detail::write_run(out, run.data(), run.size()); }
  static std::span<const T> read(Reader& in) { return detail::read_run<T>(in); }
};

/// Written as a string is, and read in place.
template <>
struct Codec<std::string_view> {
  static void write(Writer& out, std::string_view text) { detail::write_run(out, text.data(), text.size()); }
  static std::string_view read(Reader& in) {
    const auto run = detail::read_run<char>(in);
    return {run.data(), run.size()};
  }
};

template <class T>
struct Codec<std::optional<T>> {
  using OfParts = void;
  static void write(Writer& out, const std::optional<T>& value) {
    out.write(value.has_value());
    if (value) out.write(*value);
  }
  static std::optional<T> read(Reader& in) {
    if (!in.read<bool>()) return std::nullopt;
    return std::optional<T>(std::in_place, in.read<T>());
  }
};

template <class... Choices>
struct Codec<std::variant<Choices...>> {
  using OfParts = void;
  using Variant = std::variant<Choices...>;
  static void write(Writer& out, const Variant& value) {
    out.write(static_cast<uint32_t>(value.index()));
    std::visit([&](const auto& choice) { out.write(choice); }, value);
  }
  static Variant read(Reader& in) { return read_choice<0>(in, in.read<uint32_t>()); }

 private:
  template <size_t I>
  static Variant read_choice(Reader& in, size_t index) {
    if constexpr (I == sizeof...(Choices)) {
      throw TypeMismatch("a variant holds an alternative that its type lacks");
    } else {
      if (index != I) return read_choice<I + 1>(in, index);
      return Variant(std::in_place_index<I>, in.read<std::variant_alternative_t<I, Variant>>());
    }
  }
};

template <class First, class Second>
struct Codec<std::pair<First, Second>> : detail::TupleCodec<std::pair<First, Second>, First, Second> {};

template <class... Items>
struct Codec<std::tuple<Items...>> : detail::TupleCodec<std::tuple<Items...>, Items...> {};

template <class Rep, class Period>
struct Codec<std::chrono::duration<Rep, Period>> {
  using Span = std::chrono::duration<Rep, Period>;
  static void write(Writer& out, Span span) { out.write(span.count()); }
  static Span read(Reader& in) { return Span(in.read<Rep>()); }
};

template <class Clock, class Span>
struct Codec<std::chrono::time_point<Clock, Span>> {
  using Point = std::chrono::time_point<Clock, Span>;
  static void write(Writer& out, Point point) { out.write(point.time_since_epoch()); }
  static Point read(Reader& in) { return Point(in.read<Span>()); }
};

/// std::filesystem::path, known by its members so that no job pays for including its header.
template <class Path>
  requires requires(const Path& path) { path.native(), path.lexically_normal(), Path::preferred_separator; }
struct Codec<Path> {
  static void write(Writer& out, const Path& path) { out.write(path.native()); }
  static Path read(Reader& in) { return Path(in.read<typename Path::string_type>()); }
};

namespace detail {

template <class T>
struct Owning {
  using Type = T;
};
template <class T>
struct Owning<std::span<T>> {
  using Type = std::vector<std::remove_const_t<T>>;
};
template <>
struct Owning<std::string_view> {
  using Type = std::string;
};
template <>
struct Owning<const char*> {
  using Type = std::string;
};
template <>
struct Owning<char*> {
  using Type = std::string;
};

/// The type as which a `T` is kept: a view becomes the container that owns such data.
template <class T>
using Stored = typename Owning<std::decay_t<T>>::Type;

template <class T, int Depth>
constexpr bool borrows();

template <int Depth, template <class...> class Holder, class... Parts>
constexpr bool any_borrows(const Holder<Parts...>*) {
  return (borrows<std::remove_const_t<Parts>, Depth>() || ...);
}

/// Whether a `T` that was read points into the bytes that it came from. The depth ends the search in a
/// recursive type.
template <class T, int Depth = 6>
constexpr bool borrows() {
  if constexpr (std::is_same_v<T, std::string_view> || requires { T::extent; }) {
    return true;
  } else if constexpr (Depth == 0 || Number<T>) {  // NOLINT(bugprone-branch-clone)
    return false;
  } else if constexpr (requires {
                         typename Codec<T>::BuiltIn;
                         typename T::value_type;
                       }) {
    return borrows<typename T::value_type, Depth - 1>();
  } else if constexpr (requires { typename Codec<T>::BuiltIn; } && is_plain_struct<T>()) {
    return any_borrows<Depth - 1>(static_cast<FieldTypes<T>*>(nullptr));
  } else if constexpr (requires { typename Codec<T>::OfParts; }) {
    return any_borrows<Depth - 1>(static_cast<T*>(nullptr));
  } else {
    return false;
  }
}

/// For what outlives the call that made it.
template <class T>
void write_owned(Writer& out, const T& value) {
  static_assert(!borrows<T>(),
                "rt: a stored value cannot hold a span or a string_view: use a vector or a string");
  out.write(value);
}

/// Writes `value` as a `Stored<T>` without making one.
template <class T>
void write_stored(Writer& out, const T& value) {
  if constexpr (std::is_same_v<Stored<const T>, T>) {
    write_owned(out, value);
  } else if constexpr (std::is_same_v<Stored<const T>, std::string>) {
    out.write(std::string_view(value));
  } else if constexpr (requires { typename T::element_type; }) {
    out.write(std::span<const typename T::element_type>(value));
  } else {
    static_assert(never<T>,
                  "rt cannot send a C array or a function: pass a std::array, std::vector or std::span");
  }
}

}  // namespace detail
}  // namespace rt
