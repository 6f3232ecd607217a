#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "base/failure.hpp"
#include "wire/token.hpp"

namespace rt::wire {

std::array<uint8_t, 32> derive(const Token& token, std::string_view label) {
  std::array<uint8_t, 32> secret{};
  if (HMAC(EVP_sha256(), token.bits.data(), token.bits.size(), reinterpret_cast<const uint8_t*>(label.data()),
           label.size(), secret.data(), nullptr) == nullptr) {
    throw Failure("OpenSSL cannot compute HMAC-SHA256");
  }
  return secret;
}

std::string http_token(const Token& token) {
  const auto secret = derive(token, "rt http bearer v1");
  return to_hex(secret.data(), secret.size());
}

bool same_secret(std::string_view given, std::string_view expected) {
  return given.size() == expected.size() && CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
}

std::string sha256(std::string_view bytes) {
  std::array<uint8_t, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw Failure("OpenSSL cannot compute SHA-256");
  }
  return to_hex(digest.data(), digest.size());
}

}  // namespace rt::wire
