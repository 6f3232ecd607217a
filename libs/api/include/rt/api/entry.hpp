/// Exports the job's `main`, even under -fvisibility=hidden, with the interface version it was built for.
#pragma once

#include <rt/abi.h>

extern "C" {

/// C++ forbids naming `main`, but not giving its symbol another name.
int rt_job_main(int, char**, char**) __asm__("main") __attribute__((weak));

__attribute__((used, visibility("default"))) inline const rt_job* rt_job_entry() {
  static const rt_job job{RT_INTERFACE_VERSION, &rt_job_main};
  return &job;
}
}
