// A job's log as Ray's clients take it: one text, whole or over a WebSocket.
#include <kj/compat/http.h>

#include <bit>

#include "base/text.hpp"
#include "ray/ray.hpp"
#include "service/log_printer.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::dashboard {
namespace {

using Page = capnp::Response<proto::Raylet::ReadLogResults>;

constexpr size_t max_whole_log_bytes = 64 * limits::mib;
/// A byte that is not UTF-8 becomes three, and Ray's client takes frames of up to 4 MiB.
constexpr size_t max_frame_bytes = limits::mib;
/// For a service that is being restarted.
constexpr Duration retry_pause = 200ms;
constexpr Duration max_outage = 60s;
constexpr Duration time_to_close = 5s;
constexpr uint16_t normal_closure = 1000;

/// The size of `text` without a last character that is cut short.
size_t whole_characters(std::string_view text) {
  for (size_t back = 1; back < 4 && back <= text.size(); ++back) {
    const size_t length = std::countl_one(static_cast<uint8_t>(text[text.size() - back]));
    if (length != 1) return length > back ? text.size() - back : text.size();
  }
  return text.size();
}

/// Reads one job's log from its start.
class Reader {
 public:
  Reader(routes::Head& head, JobReader job)
      : head_(head), job_(job.getId()), node_(job.getOwner().getNode()) {}

  /// Adds a page to `text`, and gives whether there was one.
  kj::Promise<bool> read(bool wait) {
    auto ask = head_.raylet(node_).readLogRequest();
    ask.setJob(job_);
    ask.setOffset(offset_);
    ask.setWait(wait);
    return ask.send().then([this](Page&& page) {
      std::vector<LogRecord> records = wire::read(page.getRecords());
      // An entrypoint's lines have no prefix, even if an actor ran it.
      for (LogRecord& record : records) {
        if (record.function.starts_with(shell_class)) record.source = LogSource::rt;
      }
      printer_.print(Clock::now(), records);
      offset_ = page.getNextOffset();
      return !records.empty();
    });
  }

  std::string text;

 private:
  routes::Head& head_;
  uint32_t job_;
  uint32_t node_;
  uint64_t offset_ = 0;
  service::LogPrinter printer_{[this](LogStream, std::string_view more) { text += more; },
                               service::LogPrinter::Folding::off};
};

kj::Promise<std::string> read_rest(Reader& reader) {
  return reader.read(false).then([&reader](bool had_more) -> kj::Promise<std::string> {
    if (!had_more) return std::move(reader.text);
    if (reader.text.size() < max_whole_log_bytes) return read_rest(reader);
    return reader.text + "\nrt: the log is cut off after " + format_bytes(max_whole_log_bytes) +
           "; `ray job logs --follow` gives all of it\n";
  });
}

class Tail {
 public:
  Tail(routes::Head& head, std::string id, kj::WebSocket& socket)
      : head_(head), id_(std::move(id)), socket_(socket) {}

  /// The client reads the job's status once, when the socket is closed properly. So that comes after the
  /// control store has the outcome, and an error ends with the socket merely dropped, which the client
  /// reports.
  kj::Promise<void> run() {
    kj::Promise<void> sent = advance().then(
        [this] {
          return socket_.close(normal_closure, "").then([this] { return head_.after(time_to_close); });
        },
        [this](kj::Exception&& error) {
          return send("rt: cannot follow the log: " + wire::message_of(error) + "\n");
        });
    return sent.exclusiveJoin(await_goodbye());
  }

 private:
  /// Receiving also answers pings.
  kj::Promise<void> await_goodbye() {
    return socket_.receive(limits::kib).then([this](kj::WebSocket::Message&& message) {
      return message.is<kj::WebSocket::Close>() ? kj::READY_NOW : await_goodbye();
    });
  }

  kj::Promise<void> advance() {
    return kj::evalNow([this] { return reader_ && !is_read_ ? relay() : look_at_job(); })
        .then(
            [this]() -> kj::Promise<void> {
              give_up_at_ = never;
              return kj::READY_NOW;
            },
            [this](kj::Exception&& error) { return wait_out(kj::mv(error)); })
        .then([this] { return is_done_ ? kj::READY_NOW : advance(); });
  }

  kj::Promise<void> wait_out(kj::Exception&& error) {
    give_up_at_ = std::min(give_up_at_, Clock::now() + max_outage);
    if (!wire::is_link_lost(error) || Clock::now() > give_up_at_) return kj::mv(error);
    return head_.after(retry_pause);
  }

  kj::Promise<void> look_at_job() {
    return find_job(head_, id_)
        .then([this](capnp::Response<proto::Control::GetJobResults>&& found) -> kj::Promise<void> {
          is_done_ = !found.hasJob() ||
                     (is_read_ && found.getJob().getOutcome().getState() != proto::JobState::RUNNING);
          if (is_done_) return flush(true);
          if (!reader_) reader_.emplace(head_, found.getJob());
          // The job's node did not have it just then, though the control store does.
          return std::exchange(is_read_, false) ? head_.after(retry_pause) : kj::READY_NOW;
        });
  }

  kj::Promise<void> relay() {
    return reader_->read(true).then([this](bool had_more) {
      is_read_ = !had_more;
      return flush(false);
    });
  }

  kj::Promise<void> flush(bool is_last) {
    if (!reader_) return kj::READY_NOW;
    std::string& text = reader_->text;
    const size_t size =
        is_last ? text.size() : whole_characters(std::string_view(text).substr(0, max_frame_bytes));
    if (size == 0) return kj::READY_NOW;
    const std::string frame = text.substr(0, size);
    text.erase(0, size);
    return send(frame).then([this] { return flush(false); });
  }

  kj::Promise<void> send(const std::string& bytes) {
    // The way through JSON replaces what is not UTF-8.
    frame_ = Json::parse(Json(bytes).dump()).text();
    return socket_.send(kj::ArrayPtr<const char>(frame_.data(), frame_.size()));
  }

  routes::Head& head_;
  std::string id_;
  kj::WebSocket& socket_;
  std::optional<Reader> reader_;
  std::string frame_;
  bool is_read_ = false;
  bool is_done_ = false;
  Instant give_up_at_ = never;
};

}  // namespace

kj::Promise<std::string> read_log(routes::Head& head, JobReader job) {
  auto reader = kj::heap<Reader>(head, job);
  return read_rest(*reader).attach(kj::mv(reader));
}

kj::Promise<void> tail_log(routes::Head& head, const std::string& id, kj::WebSocket& socket) {
  auto tail = kj::heap<Tail>(head, id, socket);
  return tail->run().attach(kj::mv(tail));
}

}  // namespace rt::dashboard
