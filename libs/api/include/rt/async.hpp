/// Coroutines: `rt::Async`, `rt::Promise`, and `co_await` on refs. docs/async.md is the guide.
#pragma once

#include <rt/api/async/async.hpp>
#include <rt/api/async/combinators.hpp>
#include <rt/api/async/coroutine.hpp>
#include <rt/api/async/serve.hpp>
#include <rt/rt.hpp>
