#pragma once

#include "control/records.hpp"

namespace rt::journal::sample {

// What the folder format-1 holds, as rt 0.1.0 wrote it. Every field is set, and no two are alike.

inline const control::ClusterRecord cluster{"0123456789abcdef", 3, 7, 2};

inline const control::NodeRecord node{
    .owner = {NodeId{2}, 5},
    .info = {.key = "c0ffee",
             .name = "host",
             .address = "127.0.0.1:7265",
             .resources = {40'000, 10'000, 20'000, 1 << 30, 1 << 20, {{"disk", 5'000}}},
             .labels = {{"zone", "a"}},
             .is_head = true},
    .alive = true,
    .started_ms = 1'700'000'000'000,
    .drain_within = 90s,
    .ended_ms = 1'700'000'003'000,
    .cause_of_death = "it left"};

inline const control::JobRecord job{.id = JobId{7},
                                    .name = "train",
                                    .argv = {"train.so", "--folds", "8"},
                                    .library_hash = "feed",
                                    .library_bytes = 11,
                                    .files_hash = "f00d",
                                    .files_bytes = 12,
                                    .owner = {NodeId{2}, 4},
                                    .request_id = 99,
                                    .priority = -8,
                                    .queued = true,
                                    .detached = true,
                                    .outcome = {JobState::failed, 42, "it broke"},
                                    .tasks = {10, 6, 3, 1},
                                    .started_ms = 1'700'000'001'000,
                                    .ended_ms = 1'700'000'002'000};

/// A name may have any bytes.
inline const control::NameRecord name{"\xff\xff counter", {{NodeId{3}, 6}, 77}, "Counter", JobId{8}};

inline const control::PutLibrary library{"feed", "the library"};

}  // namespace rt::journal::sample
