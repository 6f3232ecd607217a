#pragma once

#include <string>

namespace rt::learn::s3 {

/// Who asks, and where.
struct Account {
  std::string key_id;
  std::string secret;
  std::string session_token;
  std::string region;
  /// Empty for AWS itself.
  std::string endpoint;
  std::string ca_bundle;
};

/// From the environment, then from the profile in AWS's credentials and config files. Nothing is asked of the
/// network, so an instance's role is not found. Throws `Error` if there are no keys.
Account find_account();

}  // namespace rt::learn::s3
