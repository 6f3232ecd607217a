/// Fixed bounds. docs/limits.md lists those that a user can meet.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rt::limits {

inline constexpr uint64_t kib = 1024;
inline constexpr uint64_t mib = 1024 * kib;
inline constexpr uint64_t gib = 1024 * mib;

/// A larger value goes in the arena.
inline constexpr size_t inline_value_bytes = 100 * kib;
/// One message on a ring, which in practice bounds the refs in one value.
inline constexpr size_t ring_message_bytes = 256 * mib;
inline constexpr size_t refs_in_a_value = 4'000'000;
inline constexpr size_t error_text_bytes = 32 * kib;
inline constexpr size_t name_bytes = 1024;

inline constexpr uint32_t processes_per_node = 16384;
inline constexpr uint32_t group_members = 10'000;
/// Every member of a group that makes collective calls has a connection to every other.
inline constexpr uint32_t collective_members = 512;
inline constexpr size_t roll_entry_bytes = mib;
inline constexpr uint32_t actor_concurrency = 1024;
inline constexpr uint32_t gpus_per_node = 1024;

inline constexpr size_t library_bytes = 256 * mib;
inline constexpr uint64_t job_log_bytes = 4 * gib;
inline constexpr size_t log_line_bytes = 64 * kib;
inline constexpr uint32_t listed_rows = 100'000;

/// What a task costs beside its arguments, against its submitter's budget.
inline constexpr uint64_t task_overhead_bytes = 400;
/// What an object costs beside its value, against the store.
inline constexpr uint64_t object_overhead_bytes = 192;

}  // namespace rt::limits
