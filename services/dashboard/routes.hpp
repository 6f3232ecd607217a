#pragma once

#include <kj/timer.h>

#include "http.hpp"
#include "wire/control.capnp.h"

namespace rt::dashboard {

/// The routes that docs/command-line.md lists. They live under /api/rt, which leaves /api to Ray's.
class Routes {
 public:
  Routes(proto::Control::Client control, kj::Timer& timer, std::string head_address)
      : control_(kj::mv(control)), timer_(timer), head_address_(std::move(head_address)) {}

  kj::Promise<Response> handle(const Request& request);

 private:
  using JobHandler = std::function<kj::Promise<Response>(proto::JobRecord::Reader)>;

  kj::Promise<Response> handle_job(const Request& request, uint32_t job, const std::string& action);
  kj::Promise<Response> with_job(uint32_t job, JobHandler handler);
  kj::Promise<Response> status();
  kj::Promise<Response> nodes();
  kj::Promise<Response> jobs(uint32_t limit);
  kj::Promise<Response> list(proto::ListKind kind, uint32_t job, uint32_t limit);
  kj::Promise<Response> stop_job(proto::JobRecord::Reader job);
  kj::Promise<Response> delete_job(proto::JobRecord::Reader job);
  kj::Promise<Response> job_log(uint32_t job, uint64_t offset, bool wait);
  kj::Promise<Response> job_library(proto::JobRecord::Reader job);
  proto::Raylet::Client raylet();

  proto::Control::Client control_;
  kj::Timer& timer_;
  std::string head_address_;
};

}  // namespace rt::dashboard
