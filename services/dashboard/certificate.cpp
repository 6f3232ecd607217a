#include "certificate.hpp"

#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/failure.hpp"
#include "wire/errors.hpp"

namespace rt::dashboard {
namespace {

template <class T>
std::shared_ptr<T> read_pem(const std::string& text, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                            void (*free)(T*)) {
  const std::shared_ptr<BIO> source(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  // Without a callback, OpenSSL would ask a terminal for the passphrase.
  return {read(
              source.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr),
          free};
}

}  // namespace

Certificate::Certificate(const service::DashboardSettings& settings) {
  const std::string chain = read_file(settings.certificate_file);
  const std::string key = read_file(settings.key_file);
  leaf_ = read_pem(chain, PEM_read_bio_X509, X509_free);
  if (!leaf_) throw Failure(settings.certificate_file + " holds no certificate in PEM format");
  const std::shared_ptr<EVP_PKEY> secret = read_pem(key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!secret)
    throw Failure(settings.key_file + " holds no private key in PEM format, or needs a passphrase");
  if (X509_check_private_key(leaf_.get(), secret.get()) != 1) {
    throw Failure(fmt::format("{} is not the key of the certificate in {}", settings.key_file,
                              settings.certificate_file));
  }
  try {
    const kj::TlsKeypair pair{kj::TlsPrivateKey(key.c_str()), kj::TlsCertificate(chain.c_str())};
    kj::TlsContext::Options options;
    options.useSystemTrustStore = false;
    options.minVersion = kj::TlsVersion::TLS_1_2;
    options.defaultKeypair = pair;
    tls_ = kj::heap<kj::TlsContext>(kj::mv(options));
  } catch (const kj::Exception& error) {
    throw Failure(fmt::format("cannot use {}: {}", settings.certificate_file, wire::message_of(error)));
  }
}

bool Certificate::covers(const std::string& host) const {
  // OpenSSL takes a leading dot to mean any subdomain.
  if (host.starts_with('.')) return false;
  return X509_check_host(leaf_.get(), host.data(), host.size(), 0, nullptr) == 1 ||
         X509_check_ip_asc(leaf_.get(), host.c_str(), 0) == 1;
}

}  // namespace rt::dashboard
