#include "client.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "service/process.hpp"

namespace rt::test {

Connection::Connection(uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    fail_with_errno("cannot reach the dashboard");
}

void Connection::send(std::string_view bytes) const {
  ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool Connection::fill() {
  if (!service::wait_readable(socket_.get(), Clock::now() + patience))
    throw Failure("the dashboard is silent");
  std::array<char, 65536> bytes{};
  const ssize_t count = ::read(socket_.get(), bytes.data(), bytes.size());
  buffer_.append(bytes.data(), std::max<ssize_t>(0, count));
  return count > 0;
}

std::string Connection::take(size_t size) {
  while (buffer_.size() < size) {
    if (!fill()) throw Failure("the dashboard hung up");
  }
  std::string taken = buffer_.substr(0, size);
  buffer_.erase(0, size);
  return taken;
}

Reply Connection::receive() {
  while (!contains(buffer_, "\r\n\r\n")) {
    if (!fill()) return {};
  }
  const Words lines = split(take(buffer_.find("\r\n\r\n") + 4), '\n');
  Reply reply{std::stoi(split(lines[0], ' ').at(1))};
  for (const std::string& line : lines) {
    if (const size_t colon = line.find(": "); colon != std::string::npos)
      reply.headers[line.substr(0, colon)] = trim(line.substr(colon + 2));
  }
  if (reply.headers.contains("Content-Length"))
    reply.body = take(std::stoul(reply.headers["Content-Length"]));
  return reply;
}

Words Connection::receive_frames() {
  constexpr char whole_text = '\x81';
  constexpr char close = '\x88';
  Words frames;
  for (std::string head = take(2); head[0] != close; head = take(2)) {
    REQUIRE(head[0] == whole_text);
    size_t size = head[1] < 126 ? head[1] : 0;
    for (const unsigned char byte : take(head[1] == 127 ? 8 : head[1] == 126 ? 2 : 0))
      size = size << 8 | byte;
    frames.push_back(take(size));
  }
  return frames;
}

bool Connection::is_closed_within(Duration timeout) const {
  std::array<char, 4096> ignored{};
  const Instant deadline = Clock::now() + timeout;
  while (service::wait_readable(socket_.get(), deadline)) {
    if (::read(socket_.get(), ignored.data(), ignored.size()) <= 0) return true;
  }
  return false;
}

Dashboard::Dashboard(const Words& flags) {
  start_head(flags);
  url = json({"status"})["dashboard_url"].text();
  port = std::stoi(url.substr(url.rfind(':') + 1));
  bearer = trim(read_file(home() + "/http-token"));
  credentials = "Authorization: Bearer " + bearer + "\r\n";
}

std::string Dashboard::request(const std::string& line, const std::string& headers,
                               const std::string& body) const {
  const std::string host = contains(headers, "Host:") ? "" : fmt::format("Host: 127.0.0.1:{}\r\n", port);
  const std::string length = body.empty() ? "" : fmt::format("Content-Length: {}\r\n", body.size());
  return fmt::format("{} HTTP/1.1\r\n{}{}{}\r\n{}", line, host, headers, length, body);
}

Reply Dashboard::send(const std::string& line, const std::string& headers, const std::string& body) const {
  Connection connection(port);
  connection.send(request(line, headers, body));
  return connection.receive();
}

Json Dashboard::get(const std::string& path) const {
  const Reply reply = call("GET " + path);
  if (reply.status != 200) throw Failure(fmt::format("{} gave {}: {}", path, reply.status, reply.body));
  return reply.json();
}

std::string Dashboard::submit(const std::string& line, Json fields) const {
  const Reply reply = call("POST /api/jobs/", fields.set("entrypoint", line).dump());
  if (reply.status != 200) throw Failure("the job was refused: " + reply.body);
  return reply.json()["submission_id"].text();
}

Json Dashboard::await_end(const std::string& id) const {
  Json job;
  if (!wait_until([&] { return !(job = get("/api/jobs/" + id))["end_time"].is_null(); }))
    throw Failure("the job does not end: " + job.dump() + logs(id));
  return job;
}

void Dashboard::await_output(const std::string& id, std::string_view text) const {
  wait_until([&] { return contains(logs(id), text) || !get("/api/jobs/" + id)["end_time"].is_null(); });
  if (!contains(logs(id), text)) throw Failure(fmt::format("the job has not said `{}`:\n{}", text, logs(id)));
}

Connection Dashboard::tail(const std::string& id) const {
  Connection connection(port);
  connection.send(request("GET /api/jobs/" + id + "/logs/tail",
                          credentials +
                              "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                              "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"));
  REQUIRE(connection.receive().status == 101);
  return connection;
}

void Dashboard::restart(std::string_view service) const {
  const pid_t killed = only_process(*this, service);
  ::kill(killed, SIGKILL);
  REQUIRE(wait_until([&] { return !is_alive(killed) && call("GET /api/version").status == 200; }));
}

}  // namespace rt::test
