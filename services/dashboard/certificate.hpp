#pragma once

#include <kj/compat/tls.h>

#include <memory>
#include <string>

#include "service/launch.hpp"

struct x509_st;

namespace rt::dashboard {

/// The certificate of `--dashboard-cert`, with its key.
class Certificate {
 public:
  /// Throws a Failure that names the file at fault.
  explicit Certificate(const service::DashboardSettings& settings);

  kj::TlsContext& tls() { return *tls_; }
  /// Whether it was issued for this name or numeric address.
  bool covers(const std::string& host) const;

 private:
  std::shared_ptr<x509_st> leaf_;
  kj::Own<kj::TlsContext> tls_;
};

}  // namespace rt::dashboard
