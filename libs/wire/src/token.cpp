// Nothing here calls OpenSSL, so a program that only makes the token does not wait for that to load.
#include "wire/token.hpp"

#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace rt::wire {

Token random_token() {
  Token token;
  if (::getentropy(token.bits.data(), token.bits.size()) != 0) fail_with_errno("cannot get random bits");
  return token;
}

std::string to_hex(const uint8_t* bytes, size_t count) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < count; ++i) text.append({digits[bytes[i] >> 4], digits[bytes[i] & 15]});
  return text;
}

Token read_token(const std::string& path) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) fail_with_errno("cannot read the cluster's token from " + path);
  if ((info.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Failure(
        fmt::format("other users may read or change the token in {}\n  run `chmod 600` on it", path));
  }
  const std::string content = read_file(path);
  const std::string_view digits = trim(content);
  Token token;
  bool valid = digits.size() == 2 * token.bits.size();
  for (size_t i = 0; valid && i < token.bits.size(); ++i) {
    const char* pair = digits.data() + 2 * i;
    valid = std::from_chars(pair, pair + 2, token.bits[i], 16).ptr == pair + 2;
  }
  if (!valid) {
    throw Failure(
        fmt::format("{} does not hold a token, which is 64 hexadecimal digits\n  remove it, and `rt start` "
                    "makes a new one",
                    path));
  }
  return token;
}

Token ensure_token(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return read_token(path);
  const Token token = random_token();
  const std::string draft = fmt::format("{}.new-{}", path, ::getpid());
  replace_file(draft, to_hex(token.bits.data(), token.bits.size()) + "\n", 0600, Durable::no);
  // Unlike a rename, a link never replaces the token that a racing caller has already handed out.
  const int cause = ::link(draft.c_str(), path.c_str()) == 0 ? 0 : errno;
  const bool placed = cause == 0 || cause == EEXIST || ::rename(draft.c_str(), path.c_str()) == 0;
  ::unlink(draft.c_str());
  errno = cause;
  if (!placed) fail_with_errno("cannot write " + path);
  return read_token(path);
}

}  // namespace rt::wire
