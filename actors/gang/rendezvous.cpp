#include "rendezvous.hpp"

#include <kj/async-unix.h>
#include <kj/compat/http.h>

#include <map>

#include "base/limits.hpp"
#include "service/mailbox.hpp"

namespace rt::gang {
namespace {

/// A rank's value has an address for each of its peers.
constexpr size_t max_value_bytes = limits::mib;
constexpr size_t max_stored_bytes = 256 * limits::mib;

class Store final : public kj::HttpService {
 public:
  explicit Store(const kj::HttpHeaderTable& table) : no_headers_(table) {}

  kj::Promise<void> request(kj::HttpMethod method, kj::StringPtr url, const kj::HttpHeaders&,
                            kj::AsyncInputStream& body, Response& response) override {
    return body.readAllText(max_value_bytes)
        .then([this, method, key = std::string(url.cStr()), &response](kj::String value) {
          if (method == kj::HttpMethod::GET) {
            const auto found = values_.find(key);
            return found == values_.end() ? answer(response, 404, "Not Found")
                                          : answer(response, 200, "OK", found->second);
          }
          if (const auto old = values_.extract(key)) stored_bytes_ -= key.size() + old.mapped().size();
          if (method != kj::HttpMethod::PUT) return answer(response, 200, "OK");
          if (stored_bytes_ > max_stored_bytes) return answer(response, 507, "Insufficient Storage");
          stored_bytes_ += key.size() + value.size();
          values_[key].assign(value.begin(), value.size());
          return answer(response, 200, "OK");
        });
  }

 private:
  kj::Promise<void> answer(Response& response, unsigned status, kj::StringPtr meaning,
                           const std::string& text = "") {
    auto stream = response.send(status, meaning, no_headers_, text.size());
    auto bytes = kj::heapString(text.data(), text.size());
    return stream->write(bytes.begin(), bytes.size()).attach(kj::mv(stream), kj::mv(bytes));
  }

  kj::HttpHeaders no_headers_;
  std::map<std::string, std::string> values_;
  size_t stored_bytes_ = 0;
};

}  // namespace

Rendezvous::Rendezvous(const std::string& address) {
  service::Listening listening = service::listen_on({address, 0}, "--network-interface");
  port_ = listening.endpoint.port;
  thread_ = std::thread([socket = std::move(listening.socket), stop = stop_.read.get()] {
    kj::AsyncIoContext io = kj::setupAsyncIo();
    const kj::HttpHeaderTable table;
    Store store(table);
    kj::HttpServer server(io.provider->getTimer(), table, store);
    auto listener = io.lowLevelProvider->wrapListenSocketFd(socket.get());
    server.listenHttp(*listener)
        .exclusiveJoin(service::when_readable(io.unixEventPort, stop))
        .wait(io.waitScope);
  });
}

Rendezvous::~Rendezvous() {
  write_all(stop_.write.get(), "x");
  thread_.join();
}

}  // namespace rt::gang
