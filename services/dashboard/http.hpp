#pragma once

#include <kj/async-io.h>

#include <functional>

#include "base/files.hpp"
#include "routes/http.hpp"

namespace rt::dashboard {

using Handler = std::function<kj::Promise<routes::Response>(const routes::Request&)>;

/// Serves until the promise is dropped. `handler` sees only the requests that carry `bearer`.
kj::Promise<void> serve_http(kj::AsyncIoContext& io, Fd listener, const std::string& bearer, Handler handler);

}  // namespace rt::dashboard
