#include "http.hpp"

#include "../messages.hpp"

#include <table/shared_library.hpp>

#include <curl/curl.h>

#include <array>

namespace rt::learn::s3 {
namespace {

constexpr long connect_seconds = 10;
constexpr long stall_seconds = 30;

struct Curl {
  table::internal::SharedLibrary<Error> library{"libcurl.so.4",
                                                "S3 needs libcurl 7.87 or later (Debian's libcurl4)"};
  decltype(curl_easy_init)* open = library.find<decltype(curl_easy_init)>("curl_easy_init");
  decltype(curl_easy_cleanup)* close = library.find<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(curl_easy_reset)* reset = library.find<decltype(curl_easy_reset)>("curl_easy_reset");
  decltype(curl_easy_setopt)* set = library.find<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(curl_easy_perform)* perform = library.find<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(curl_easy_getinfo)* get = library.find<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(curl_easy_strerror)* explain = library.find<decltype(curl_easy_strerror)>("curl_easy_strerror");
  decltype(curl_slist_append)* append = library.find<decltype(curl_slist_append)>("curl_slist_append");
  decltype(curl_slist_free_all)* free_list =
      library.find<decltype(curl_slist_free_all)>("curl_slist_free_all");
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

template <class Value>
void set(CURL* handle, CURLoption option, Value value) {
  if (curl().set(handle, option, value) != CURLE_OK)
    throw Error("this libcurl is too old for S3; install 7.87 or later");
}

struct Sink {
  std::string bytes;
  std::size_t max_bytes;
};

std::size_t receive(char* data, std::size_t /*unit*/, std::size_t size, void* pointer) {
  Sink& sink = *static_cast<Sink*>(pointer);
  if (size > sink.max_bytes - sink.bytes.size()) return 0;
  sink.bytes.append(data, size);
  return size;
}

void set_account(CURL* handle, const Account& account) {
  set(handle, CURLOPT_AWS_SIGV4, cat({"aws:amz:", account.region, ":s3"}).c_str());
  set(handle, CURLOPT_USERNAME, account.key_id.c_str());
  set(handle, CURLOPT_PASSWORD, account.secret.c_str());
  if (!account.ca_bundle.empty()) set(handle, CURLOPT_CAINFO, account.ca_bundle.c_str());
  set(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  set(handle, CURLOPT_NOSIGNAL, 1L);
  set(handle, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(handle, CURLOPT_LOW_SPEED_TIME, stall_seconds);
}

}  // namespace

Http::Http(const Account& account) : account_(account), handle_(curl().open(), curl().close) {
  if (!handle_) throw Error("libcurl cannot start");
}

Reply Http::send(const char* method, const std::string& url, std::string_view body,
                 std::size_t max_reply_bytes) {
  CURL* const handle = handle_.get();
  curl().reset(handle);
  set_account(handle, account_);
  // The index has a checksum of each file, which a reader checks.
  const std::unique_ptr<curl_slist, decltype(curl().free_list)> headers(
      curl().append(nullptr, "x-amz-content-sha256: UNSIGNED-PAYLOAD"), curl().free_list);
  if (!account_.session_token.empty())
    curl().append(headers.get(), cat({"x-amz-security-token: ", account_.session_token}).c_str());
  if (std::string_view(method) == "PUT") {
    curl().append(headers.get(), "Content-Type: application/octet-stream");
    set(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(handle, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  }
  Sink sink{{}, max_reply_bytes};
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(handle, CURLOPT_URL, url.c_str());
  set(handle, CURLOPT_CUSTOMREQUEST, method);
  set(handle, CURLOPT_HTTPHEADER, headers.get());
  set(handle, CURLOPT_WRITEFUNCTION, &receive);
  set(handle, CURLOPT_WRITEDATA, &sink);
  set(handle, CURLOPT_ERRORBUFFER, cause.data());
  const CURLcode code = curl().perform(handle);
  Reply reply{.body = std::move(sink.bytes)};
  curl().get(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  curl().reset(handle);  // It points at what is about to go.

  reply.may_pass = reply.status >= 500 || reply.status == 429;
  if (code == CURLE_OK) return reply;
  if (code == CURLE_WRITE_ERROR) return {.body = "the reply is longer than it should be"};
  return {.body = cause[0] != '\0' ? cause.data() : curl().explain(code),
          .may_pass = code == CURLE_COULDNT_CONNECT || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
                      code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE};
}

}  // namespace rt::learn::s3
