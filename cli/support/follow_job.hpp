#pragma once

#include <kj/async-io.h>

#include "base/ids.hpp"
#include "support/interrupt.hpp"
#include "support/run_job.hpp"
#include "wire/raylet.capnp.h"

namespace rt::cli {

/// Prints a job's output until it has ended, and returns the status to exit with.
/// An interrupt, or output that cannot be written, stops the job; it is then still waited for.
int follow_job(kj::AsyncIoContext& io, JobId job, proto::Attachment::Client attachment,
               const JobRequest& request, const Interrupt& interrupt);

}  // namespace rt::cli
