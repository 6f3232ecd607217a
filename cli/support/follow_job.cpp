#include "support/follow_job.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <optional>

#include "base/text.hpp"
#include "service/log_printer.hpp"
#include "service/mailbox.hpp"
#include "support/output.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::cli {
namespace {

constexpr Duration max_time_to_stop = 30s;
/// A job that takes longer than this to stop is worth a word.
constexpr Duration quick_stop = 500ms;
/// After an interrupt, a reader that takes nothing for this long is given up on.
constexpr int stalled_reader_ms = 500;

/// The submitter's two streams. A slow reader holds the job's output back, but never an interrupt.
class Streams {
 public:
  explicit Streams(const Interrupt& interrupt) : interrupt_(interrupt) {}

  /// The `errno` of the write that failed, or 0. Nothing is written after that.
  int error() const { return error_; }

  void write(LogStream stream, std::string_view text) {
    pollfd room{.fd = stream == LogStream::out ? STDOUT_FILENO : STDERR_FILENO, .events = POLLOUT};
    while (!text.empty() && error_ == 0) {
      const bool hurried = interrupt_.happened();
      if (hurried && ::poll(&room, 1, stalled_reader_ms) == 0) {
        error_ = ETIMEDOUT;
        return;
      }
      const ssize_t count =
          ::write(room.fd, text.data(), hurried ? std::min<size_t>(text.size(), PIPE_BUF) : text.size());
      if (count >= 0) {
        text.remove_prefix(count);
      } else if (errno == EAGAIN) {
        ::poll(&room, 1, stalled_reader_ms);
      } else if (errno != EINTR) {
        error_ = errno;
      }
    }
  }

 private:
  const Interrupt& interrupt_;
  int error_ = 0;
};

class Follower {
 public:
  Follower(kj::AsyncIoContext& io, JobId job, proto::Attachment::Client attachment, const JobRequest& request,
           const Interrupt& interrupt)
      : io_(io),
        job_(job),
        attachment_(kj::mv(attachment)),
        interrupt_(interrupt),
        interrupted_(service::when_readable(io.unixEventPort, interrupt.fd()).fork()),
        streams_(interrupt),
        printer_(
            [this, &request](LogStream stream, std::string_view text) {
              if (request.tap) request.tap(stream, text);
              streams_.write(stream, text);
            },
            request.fold ? service::LogPrinter::Folding::on : service::LogPrinter::Folding::off) {}

  int run() {
    while (!outcome_) {
      kj::ForkedPromise<void> reading = read().fork();
      while (!records_) {
        wire::await(reading.addBranch().exclusiveJoin(next_alarm()), io_.waitScope);
        printer_.print(Clock::now(), records_ ? *records_ : std::vector<LogRecord>());
        if (!outcome_) stop_if_needed();
      }
      records_.reset();
    }
    printer_.finish();
    return exit_status();
  }

 private:
  kj::Promise<void> read() {
    return attachment_.readRequest().send().then([this](auto&& reply) {
      records_ = wire::read(reply.getRecords());
      if (reply.hasOutcome()) outcome_ = wire::read(reply.getOutcome());
    });
  }

  /// Resolves when there may be something to do with no news from the job.
  kj::Promise<void> next_alarm() {
    const Instant due = std::min({printer_.next_due(), remark_at_, give_up_at_});
    kj::Promise<void> alarm = kj::NEVER_DONE;
    if (due != never) {
      alarm = io_.provider->getTimer().atTime(kj::systemPreciseMonotonicClock().now() +
                                              wire::to_kj(due - Clock::now()));
    }
    return stopping() ? kj::mv(alarm) : alarm.exclusiveJoin(interrupted_.addBranch());
  }

  bool stopping() const { return give_up_at_ != never; }

  void stop_if_needed() {
    const Instant now = Clock::now();
    if (!stopping() && (interrupt_.happened() || streams_.error() != 0)) {
      stop_call_ = attachment_.stopRequest().send().ignoreResult();
      remark_at_ = now + quick_stop;
      give_up_at_ = now + max_time_to_stop;
    }
    if (now >= remark_at_) {
      remark_at_ = never;
      streams_.write(LogStream::err,
                     fmt::format("Waiting for job {} to stop; Ctrl-C leaves at once.\n", number(job_)));
    }
    if (now >= give_up_at_) {
      const std::string late =
          fmt::format("job {} has not stopped in {}", number(job_), format_duration(max_time_to_stop));
      if (!interrupt_.happened()) throw Failure(late);
      streams_.write(LogStream::err, "error: " + late + "\n");
      outcome_.emplace();
      records_.emplace();
    }
  }

  int exit_status() {
    if (interrupt_.happened()) return interrupt_.exit_status();
    if (streams_.error() != 0) {
      errno = streams_.error();
      fail_to_print();
    }
    if (outcome_->state == JobState::succeeded) return 0;
    if (!outcome_->message.empty()) print_error(outcome_->message);
    // Only the low byte of a status survives, and a job that failed must not look like a success.
    const int status = outcome_->exit_code & 0xff;
    return status != 0 ? status : 1;
  }

  kj::AsyncIoContext& io_;
  JobId job_;
  proto::Attachment::Client attachment_;
  const Interrupt& interrupt_;
  kj::ForkedPromise<void> interrupted_;
  Streams streams_;
  service::LogPrinter printer_;
  /// The answer to the `read` in progress, once it has come.
  std::optional<std::vector<LogRecord>> records_;
  std::optional<JobOutcome> outcome_;
  kj::Promise<void> stop_call_ = kj::READY_NOW;
  Instant remark_at_ = never;
  Instant give_up_at_ = never;
};

}  // namespace

int follow_job(kj::AsyncIoContext& io, JobId job, proto::Attachment::Client attachment,
               const JobRequest& request, const Interrupt& interrupt) {
  return Follower(io, job, kj::mv(attachment), request, interrupt).run();
}

}  // namespace rt::cli
