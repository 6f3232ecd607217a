/// Takes a plain struct apart with no help from its author.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace rt::detail {

inline constexpr size_t max_fields = 32;

template <class... Types>
struct List {};

/// Converts to anything, in code that is never run.
template <size_t>
struct Any {
  template <class T>
  operator T() const;
};

template <class Derived>
struct AnyBaseOf {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>)
  operator T() const;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"

template <class T, size_t... I>
constexpr bool takes(std::index_sequence<I...>) {
  return requires { T{Any<I>{}...}; };
}

/// More than `max_fields` if they cannot be counted.
template <class T, size_t Count = 0>
constexpr size_t count_fields() {
  if constexpr (Count > max_fields || (takes<T>(std::make_index_sequence<Count>()) &&
                                       !takes<T>(std::make_index_sequence<Count + 1>()))) {
    return Count;
  } else {
    return count_fields<T, Count + 1>();
  }
}

/// Braces count each element of a C array as a field and parentheses do not, which gives such an array away.
template <class T, size_t... I>
constexpr bool has_base_or_array(std::index_sequence<0, I...>) {
  return requires {
    T{AnyBaseOf<T>{}, Any<I>{}...};
  } || (sizeof...(I) > 0 && !requires { T(Any<0>{}, Any<I>{}...); });
}

#pragma GCC diagnostic pop

template <class T>
constexpr bool is_plain_struct() {
  if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T>) {
    return false;
  } else if constexpr (constexpr size_t count = count_fields<T>(); count == 0 || count > max_fields) {
    return std::is_empty_v<T>;
  } else {
    return !has_base_or_array<T>(std::make_index_sequence<count>());
  }
}

/// Returns `visit(field...)`.
template <class T, class Visit>
auto visit_fields([[maybe_unused]] const T& value, Visit visit) {
  constexpr size_t count = count_fields<T>();
  // clang-format off
#define RT_FIELDS(N, ...) else if constexpr (count == (N)) { const auto& [__VA_ARGS__] = value; return visit(__VA_ARGS__); }
  if constexpr (count == 0) { return visit(); }
  RT_FIELDS(1, a)
  RT_FIELDS(2, a,b)
  RT_FIELDS(3, a,b,c)
  RT_FIELDS(4, a,b,c,d)
  RT_FIELDS(5, a,b,c,d,e)
  RT_FIELDS(6, a,b,c,d,e,f)
  RT_FIELDS(7, a,b,c,d,e,f,g)
  RT_FIELDS(8, a,b,c,d,e,f,g,h)
  RT_FIELDS(9, a,b,c,d,e,f,g,h,i)
  RT_FIELDS(10, a,b,c,d,e,f,g,h,i,j)
  RT_FIELDS(11, a,b,c,d,e,f,g,h,i,j,k)
  RT_FIELDS(12, a,b,c,d,e,f,g,h,i,j,k,l)
  RT_FIELDS(13, a,b,c,d,e,f,g,h,i,j,k,l,m)
  RT_FIELDS(14, a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  RT_FIELDS(15, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  RT_FIELDS(16, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  RT_FIELDS(17, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)
  RT_FIELDS(18, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r)
  RT_FIELDS(19, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s)
  RT_FIELDS(20, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t)
  RT_FIELDS(21, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u)
  RT_FIELDS(22, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v)
  RT_FIELDS(23, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w)
  RT_FIELDS(24, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x)
  RT_FIELDS(25, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y)
  RT_FIELDS(26, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z)
  RT_FIELDS(27, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A)
  RT_FIELDS(28, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B)
  RT_FIELDS(29, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C)
  RT_FIELDS(30, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D)
  RT_FIELDS(31, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E)
  RT_FIELDS(32, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E,F)
#undef RT_FIELDS
  // clang-format on
}

struct ListFields {
  template <class... Fields>
  List<Fields...> operator()(const Fields&...) const {
    return {};
  }
};

template <class T>
using FieldTypes = decltype(visit_fields(std::declval<const T&>(), ListFields{}));

}  // namespace rt::detail
