// Signed requests through libcurl.
#pragma once

#include "account.hpp"

#include <cstddef>
#include <memory>
#include <string_view>

namespace rt::learn::s3 {

struct Reply {
  /// 0 if no whole reply came.
  long status = 0;
  /// What the server sent, or without a status, what went wrong.
  std::string body{};
  /// Whether it failed in a way that often passes in a moment.
  bool may_pass = false;
};

/// Keeps its connection open between requests. It follows no redirect, so the keys go to one host.
class Http {
 public:
  explicit Http(const Account& account);

  /// `url` is encoded already, with its query in order: libcurl 7 signs it as it stands.
  Reply send(const char* method, const std::string& url, std::string_view body, std::size_t max_reply_bytes);

 private:
  Account account_;
  std::shared_ptr<void> handle_;
};

}  // namespace rt::learn::s3
