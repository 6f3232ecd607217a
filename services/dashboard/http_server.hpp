#pragma once

#include <kj/async-io.h>

#include "base/files.hpp"
#include "certificate.hpp"
#include "site.hpp"

namespace rt::dashboard {

/// Serves until the promise is dropped. With no `certificate` it speaks plain HTTP.
kj::Promise<void> serve_http(kj::AsyncIoContext& io, Fd listener, Certificate* certificate, const Gate& gate,
                             const Site& site);

}  // namespace rt::dashboard
