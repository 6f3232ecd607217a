/// Logins through `srun`, inside an allocation or into a new one.
#pragma once

#include <optional>

#include "base/time.hpp"
#include "launch/login.hpp"
#include "machine/resources.hpp"

namespace rt::launch {

/// SLURM_JOB_ID, or nothing outside an allocation.
std::string own_slurm_job();

/// How many tasks the allocation was asked for; 0 if it does not say.
uint32_t slurm_task_count();
/// Throws a Failure if this is one of several tasks of a step.
void expect_single_launcher();

/// A step on each node of that job, with all that the job has there. The caller's own node is first.
std::vector<Login> allocation_logins();

/// A step that shares what the job has on one node. With `cpus` of 0 it takes one.
Login step_login(const std::string& job, const std::string& node, uint32_t cpus);

/// Whether Slurm still lists the job as running.
bool slurm_job_runs(const std::string& job);

/// Reads SLURM_JOB_CPUS_PER_NODE, as in "8(x2),4".
std::vector<uint32_t> parse_cpus_per_node(std::string_view text);
/// Reads [[DAYS-]HOURS:]MINUTES:SECONDS. Anything else, such as UNLIMITED, gives nothing.
std::optional<Duration> parse_slurm_time(std::string_view text);

/// Sets what `flags` leaves open to what Slurm has granted to this process's step.
void apply_slurm_grant(machine::NodeFlags& flags);

/// `srun` with the flags that ask for one such node as a job of that name. `more` are the user's own.
std::vector<std::string> request_command(const std::string& name, const machine::NodeFlags& node,
                                         Duration time_limit, const std::vector<std::string>& more);
/// Of the running job of that name. Nothing if it has no limit.
std::optional<Duration> slurm_time_left(const std::string& name);
void cancel_slurm_job(const std::string& name);

}  // namespace rt::launch
