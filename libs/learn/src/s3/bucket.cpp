#include "bucket.hpp"

#include "../messages.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

namespace rt::learn::s3 {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_message_bytes = std::size_t{4} << 20;
constexpr std::string_view scheme = "s3://";

bool is_unreserved(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '_' ||
         c == '.' || c == '~';
}

/// As signature version 4 wants it, since the server signs its own encoding.
std::string percent_encoded(std::string_view text, bool keeps_slashes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string result;
  for (char c : text) {
    if (is_unreserved(c) || (c == '/' && keeps_slashes)) {
      result += c;
    } else {
      result += {'%', digits[c >> 4 & 15], digits[c & 15]};
    }
  }
  return result;
}

/// The text of each <tag>. S3's replies are flat, and write "<" in a text as an entity.
std::vector<std::string> elements(std::string_view xml, std::string_view tag) {
  const std::string open = cat({"<", tag, ">"});
  std::vector<std::string> texts;
  for (std::size_t at = xml.find(open); at != std::string_view::npos; at = xml.find(open)) {
    xml.remove_prefix(at + open.size());
    texts.emplace_back(xml.substr(0, xml.find('<')));
  }
  return texts;
}

std::string first_element(std::string_view xml, std::string_view tag) {
  const std::vector<std::string> texts = elements(xml, tag);
  return texts.empty() ? "" : texts[0];
}

std::string bucket_of(const std::string& url) {
  const std::string path = url.starts_with(scheme) ? url.substr(scheme.size()) + "/" : "/";
  std::string name = path.substr(0, path.find('/'));
  // A client folds . and .. away, and would then reach another object than the one that it signed for.
  const bool has_dots =
      cat({"/", path}).find("/./") != std::string::npos || cat({"/", path}).find("/../") != std::string::npos;
  if (name.empty() || has_dots || !std::ranges::all_of(name, is_unreserved))
    throw Error(cat({in_quotes(url), " is no place in S3; write s3://BUCKET/PATH"}));
  return name;
}

std::string prefix_of(std::string_view path) {
  std::string prefix;
  for (char c : cat({path, "/"})) {
    if (c != '/' || (!prefix.empty() && prefix.back() != '/')) prefix += c;
  }
  return prefix;
}

std::string advice_on(const Reply& reply) {
  const std::string code = first_element(reply.body, "Code");
  if (code == "NoSuchBucket") return "make the bucket, or check its name";
  if (code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed")
    return "set AWS_REGION to the bucket's region";
  if (code == "RequestTimeTooSkewed") return "set this machine's clock";
  if (reply.status == 403 || code.ends_with("Token"))
    return "check the keys, and what they may do in this bucket";
  return reply.may_pass ? "try again later" : "check AWS_ENDPOINT_URL and AWS_REGION";
}

}  // namespace

Bucket::Bucket(const std::string& url)
    : url_(url),
      name_(bucket_of(url)),
      prefix_(prefix_of(std::string_view(url).substr(scheme.size() + name_.size()))),
      account_(find_account()),
      http_(account_) {}

std::optional<std::string> Bucket::get(std::string_view name, std::size_t max_bytes) {
  Reply reply = send("GET", target_of(name), {}, std::max(max_bytes, max_message_bytes));
  if (reply.status == 200) return std::move(reply.body);
  if (first_element(reply.body, "Code") == "NoSuchKey") return {};
  fail("read", reply);
}

void Bucket::put(std::string_view name, std::string_view bytes) {
  if (bytes.size() > max_object_bytes)
    throw Error(cat({"cannot write ", url_, ": ", name,
                     " is larger than the limit of 5 GiB; save the model in a folder"}));
  if (const Reply reply = send("PUT", target_of(name), bytes, max_message_bytes); reply.status != 200)
    fail("write", reply);
}

bool Bucket::try_remove(std::string_view name) {
  return send("DELETE", target_of(name), {}, max_message_bytes).status / 100 == 2;
}

std::vector<std::string> Bucket::list() {
  const Reply reply =
      send("GET", "/?list-type=2&prefix=" + percent_encoded(prefix_, false), {}, max_message_bytes);
  if (reply.status != 200) fail("list", reply);
  if (first_element(reply.body, "IsTruncated") == "true")
    throw Error(cat({url_, " holds more than the limit of 1000 files; name the model's own folder"}));
  std::vector<std::string> names;
  // The prefix may come back with entities in it, but with as many slashes.
  for (std::string_view key : elements(reply.body, "Key")) {
    for (auto left = std::ranges::count(prefix_, '/'); left > 0; --left) key.remove_prefix(key.find('/') + 1);
    if (!key.empty() && !key.ends_with('/')) names.emplace_back(key);
  }
  return names;
}

std::string Bucket::target_of(std::string_view name) const {
  return "/" + percent_encoded(cat({prefix_, name}), true);
}

Reply Bucket::send(const char* method, const std::string& target, std::string_view body,
                   std::size_t max_bytes) {
  const std::string host = cat(
      {"s3.", account_.region, account_.region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com"});
  // AWS's certificate covers a bucket's own host only if its name has no point in it.
  const std::string base = !account_.endpoint.empty()             ? cat({account_.endpoint, "/", name_})
                           : name_.find('.') != std::string::npos ? cat({"https://", host, "/", name_})
                                                                  : cat({"https://", name_, ".", host});
  Reply reply = http_.send(method, base + target, body, max_bytes);
  for (const std::chrono::milliseconds pause : {100ms, 400ms, 1600ms}) {
    if (!reply.may_pass) break;
    std::this_thread::sleep_for(pause);
    reply = http_.send(method, base + target, body, max_bytes);
  }
  return reply;
}

void Bucket::fail(std::string_view verb, const Reply& reply) const {
  const std::string start = cat({"cannot ", verb, " ", url_, ": "});
  if (reply.status == 0) throw Error(cat({start, reply.body, "; check the network, and AWS_ENDPOINT_URL"}));
  const std::string code = table::internal::shortened(first_element(reply.body, "Code"));
  throw Error(cat({start, "the server answers ", std::to_string(reply.status), code.empty() ? "" : " ", code,
                   "; ", advice_on(reply)}));
}

}  // namespace rt::learn::s3
