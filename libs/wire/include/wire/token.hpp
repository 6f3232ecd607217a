/// The cluster's secret, from which every other credential is derived.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace rt::wire {

/// 256 random bits.
struct Token {
  std::array<uint8_t, 32> bits{};
};

Token random_token();

/// Throws a Failure if the file is missing, malformed, or open to other users.
Token read_token(const std::string& path);

/// Reads the token, after making the file with mode 0600 if there is none. Callers may race.
Token ensure_token(const std::string& path);

/// Two lower-case digits a byte.
std::string to_hex(const uint8_t* bytes, size_t count);

/// A secret for one use. It reveals neither the token nor the secret of another label.
std::array<uint8_t, 32> derive(const Token& token, std::string_view label);

/// What HTTP clients send after "Bearer ".
std::string http_token(const Token& token);

/// Takes a time that does not depend on where the two differ.
bool same_secret(std::string_view given, std::string_view expected);

/// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace rt::wire
