#include "wire/token.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include "support/sandbox.hpp"

namespace rt::wire {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(test::TemporaryFolder, "a token is made once, for its owner's eyes alone") {
  const Token token = ensure_token(path("token"));
  CHECK(ensure_token(path("token")).bits == token.bits);
  CHECK(ensure_token(path("other")).bits != token.bits);
  struct stat info {};
  REQUIRE(::stat(path("token").c_str(), &info) == 0);
  CHECK((info.st_mode & 0777) == 0600);
  CHECK(test::list_folder(path()) == test::Words{"other", "token"});
}

TEST_CASE_FIXTURE(test::TemporaryFolder, "a token that is missing, malformed or open to others is refused") {
  CHECK_THROWS_WITH(read_token(path("token")), Contains("No such file"));
  CHECK_THROWS_WITH(read_token(write("token", "abc\n")), Contains("64 hexadecimal digits"));
  CHECK_THROWS_WITH(read_token(write("token", std::string(63, '0') + "g")),
                    Contains("64 hexadecimal digits"));
  ::chmod(write("token", std::string(64, '0')).c_str(), 0644);
  CHECK_THROWS_WITH(read_token(path("token")), Contains("chmod 600"));
}

TEST_CASE("the HTTP token is derived the same way in every release") {
  CHECK(http_token(Token{}) == "08aa1de363c530075690bd9c2fe679c0d5063b0a7545c44faa18bf41a70df711");
  CHECK(http_token(random_token()) != http_token(Token{}));
}

TEST_CASE("secrets are the same only if every byte is") {
  CHECK(same_secret("abc", "abc"));
  CHECK_FALSE(same_secret("abd", "abc"));
  CHECK_FALSE(same_secret("ab", "abc"));
  CHECK_FALSE(same_secret("", "abc"));
}

TEST_CASE("a library's hash is its SHA-256") {
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace rt::wire
