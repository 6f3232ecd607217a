/// Takes every buffer to be in host memory.

#include "devices.hpp"

namespace rt::collective {

std::unique_ptr<Backend> with_devices(Backend& host, DeviceSetting /*setting*/) {  // NOLINT(performance-*)
  struct HostOnly : Backend {
    explicit HostOnly(Backend& host) : host(host) {}
    void run(const Call& call) override { host.run(call); }
    void abort() override {}
    Backend& host;
  };
  return std::make_unique<HostOnly>(host);
}

}  // namespace rt::collective
