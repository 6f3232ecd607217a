#include "account.hpp"

#include "../messages.hpp"
#include "learn/learner_library.hpp"

#include <table/cell_text.hpp>

#include <algorithm>
#include <fstream>
#include <map>

namespace rt::learn::s3 {
namespace {

using table::internal::trim;
using Profile = std::map<std::string, std::string>;

/// The first of these variables that is set and not empty.
std::string variable(std::initializer_list<const char*> names, std::string otherwise = {}) {
  for (const char* name : names) {
    if (const auto value = learners::variable_value(name)) return *value;
  }
  return otherwise;
}

/// Adds the settings under [section] that `profile` does not have yet.
void read_section(const std::string& path, std::string_view section, Profile& profile) {
  std::ifstream file(path);
  bool inside = false;
  for (std::string text; std::getline(file, text);) {
    const std::string_view line = trim(std::string_view(text).substr(0, text.find('\r')));
    if (line.starts_with('[')) {
      inside = trim(line.substr(1, line.find(']') - 1)) == section;
    } else if (const std::size_t equals = line.find('='); inside && equals != std::string_view::npos) {
      profile.emplace(trim(line.substr(0, equals)), trim(line.substr(equals + 1)));
    }
  }
}

/// These go into headers and host names, where a line break or a slash would say something else.
void check(const Account& account) {
  const auto is_visible = [](char c) { return c > ' ' && c < 0x7F; };
  if (!std::ranges::all_of(account.key_id + account.secret + account.session_token, is_visible))
    throw Error("an AWS key or session token has a space or another stray character in it; copy it again");
  if (account.region.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") !=
      std::string::npos)
    throw Error(cat({"the AWS region ", in_quotes(account.region), " is no region's name; set AWS_REGION"}));
  if (!account.endpoint.empty() && !account.endpoint.starts_with("http://") &&
      !account.endpoint.starts_with("https://"))
    throw Error(cat(
        {"AWS_ENDPOINT_URL is ", in_quotes(account.endpoint), ", but must start with https:// or http://"}));
}

}  // namespace

Account find_account() {
  const std::string name = variable({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
  const std::string home = variable({"HOME"});
  const std::string credentials = variable({"AWS_SHARED_CREDENTIALS_FILE"}, home + "/.aws/credentials");
  Profile profile;
  read_section(credentials, name, profile);
  read_section(variable({"AWS_CONFIG_FILE"}, home + "/.aws/config"),
               name == "default" ? name : "profile " + name, profile);

  Account account{.key_id = variable({"AWS_ACCESS_KEY_ID"}),
                  .secret = variable({"AWS_SECRET_ACCESS_KEY"}),
                  .session_token = variable({"AWS_SESSION_TOKEN"}),
                  .region = variable({"AWS_REGION", "AWS_DEFAULT_REGION"}, profile["region"]),
                  .endpoint = variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, profile["endpoint_url"]),
                  .ca_bundle = variable({"AWS_CA_BUNDLE"}, profile["ca_bundle"])};
  if (account.key_id.empty() && account.secret.empty()) {
    account.key_id = profile["aws_access_key_id"];
    account.secret = profile["aws_secret_access_key"];
    account.session_token = profile["aws_session_token"];
  }
  if (account.key_id.empty() || account.secret.empty()) {
    throw Error(
        cat({"there are no keys for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them under [",
             name, "] in ", credentials}));
  }
  if (account.region.empty()) account.region = "us-east-1";
  while (account.endpoint.ends_with('/')) account.endpoint.pop_back();
  check(account);
  return account;
}

}  // namespace rt::learn::s3
