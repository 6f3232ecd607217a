// These tests are a job: doctest runs in the driver, on a private cluster of 2 CPUs and a store of 64 MiB.
#pragma once

#include <rt/async.hpp>

#include "support.hpp"

template <class Error, class T>
std::string failure_of(const rt::Async<T>& async) {
  return message_of<Error>([&] { rt::get(async, 60s); });
}

template <class Source>
rt::Async<typename Source::Value> relay(Source source) {
  co_return co_await source;
}

inline int throw_up() { throw std::runtime_error("it went wrong"); }
