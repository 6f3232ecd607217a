// KJ's TLS has no pre-shared keys. Both ends therefore derive the same certificate and trust only that one.
#include <kj/compat/tls.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include <memory>

#include "base/failure.hpp"
#include "transport.hpp"
#include "wire/link.hpp"

namespace rt::wire {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

void check(bool succeeded) {
  if (!succeeded) throw Failure("OpenSSL cannot make the cluster's Ed25519 certificate");
}

/// Ed25519 signatures are deterministic and no field depends on the date, so every host gets the same bytes.
Certificate self_signed(EVP_PKEY* key) {
  Certificate certificate(X509_new(), X509_free);
  X509* fields = certificate.get();
  check(fields != nullptr);
  X509_NAME* name = X509_get_subject_name(fields);
  check(X509_set_version(fields, X509_VERSION_3) == 1 &&
        ASN1_INTEGER_set(X509_get_serialNumber(fields), 1) == 1 &&
        ASN1_TIME_set_string_X509(X509_getm_notBefore(fields), "19600101000000Z") == 1 &&
        ASN1_TIME_set_string_X509(X509_getm_notAfter(fields), "99991231235959Z") == 1 &&
        X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                   reinterpret_cast<const uint8_t*>(certificate_name), -1, -1, 0) == 1 &&
        X509_set_issuer_name(fields, name) == 1 && X509_set_pubkey(fields, key) == 1 &&
        X509_sign(fields, key, nullptr) > 0);
  return certificate;
}

template <class T>
kj::Array<kj::byte> to_der(const T* value, int (*encode)(const T*, uint8_t**)) {
  uint8_t* bytes = nullptr;
  const int size = encode(value, &bytes);
  check(size > 0);
  auto der = kj::heapArray<kj::byte>(bytes, size);
  OPENSSL_clear_free(bytes, size);
  return der;
}

}  // namespace

Identity::Identity(const Token& token) {
  const auto seed = derive(token, "rt link key v1");
  const Key key(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size()),
                EVP_PKEY_free);
  check(key != nullptr);
  const kj::TlsKeypair pair{kj::TlsPrivateKey(to_der(key.get(), i2d_PrivateKey).asPtr()),
                            kj::TlsCertificate(to_der(self_signed(key.get()).get(), i2d_X509).asPtr())};
  kj::TlsContext::Options options;
  options.useSystemTrustStore = false;
  options.verifyClients = true;
  options.trustedCertificates = kj::arrayPtr(&pair.certificate, 1);
  options.defaultKeypair = pair;
  tls_ = kj::heap<kj::TlsContext>(options);
}

Identity::~Identity() = default;

}  // namespace rt::wire
