/// The dashboard of a head that the test started, spoken to in raw HTTP.
#pragma once

#include <map>

#include "../control/fixtures.hpp"

namespace rt::test {

struct Reply {
  /// 0 if the server hung up without an answer.
  int status = 0;
  std::map<std::string, std::string> headers;
  std::string body;

  Json json() const { return Json::parse(body); }
};

/// A connection to a port of loopback.
class Connection {
 public:
  explicit Connection(uint16_t port);

  void send(std::string_view bytes) const;
  Reply receive();
  /// The payloads of a WebSocket's text frames, up to a proper close. Throws a Failure if there is none.
  Words receive_frames();
  bool is_closed_within(Duration timeout) const;

 private:
  /// False at the end of the stream.
  bool fill();
  std::string take(size_t size);

  Fd socket_;
  std::string buffer_;
};

class Dashboard : public Sandbox {
 public:
  explicit Dashboard(const Words& flags = {});

  /// `line` is such as "GET /", and each of `headers` ends its line. They replace the Host, if they have one.
  std::string request(const std::string& line, const std::string& headers,
                      const std::string& body = "") const;
  Reply send(const std::string& line, const std::string& headers = "", const std::string& body = "") const;
  /// With the bearer.
  Reply call(const std::string& line, const std::string& body = "") const {
    return send(line, credentials, body);
  }
  /// Likewise, and it must succeed.
  Json get(const std::string& path) const;

  /// Submits an entrypoint with these further fields, and gives its submission id.
  std::string submit(const std::string& line, Json fields = Json::object()) const;
  /// Gives the job's details.
  Json await_end(const std::string& id) const;
  std::string logs(const std::string& id) const { return get("/api/jobs/" + id + "/logs")["logs"].text(); }
  void await_output(const std::string& id, std::string_view text) const;
  /// A connection whose WebSocket has been accepted.
  Connection tail(const std::string& id) const;
  /// Kills the service, and waits until its successor answers.
  void restart(std::string_view service) const;

  std::string url;
  uint16_t port = 0;
  std::string bearer;
  /// The header that has it.
  std::string credentials;
};

}  // namespace rt::test
