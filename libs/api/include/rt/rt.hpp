/// All that a job needs: tasks, actors, objects and resources. docs/api.md is the guide.
#pragma once

#include <rt/api/actors.hpp>
#include <rt/api/codec.hpp>
#include <rt/api/context.hpp>
#include <rt/api/entry.hpp>
#include <rt/api/errors.hpp>
#include <rt/api/later.hpp>
#include <rt/api/launch.hpp>
#include <rt/api/metrics.hpp>
#include <rt/api/objects.hpp>
#include <rt/api/options.hpp>
#include <rt/api/ref.hpp>
#include <rt/api/reservation.hpp>
#include <rt/api/runs.hpp>
#include <rt/api/streams.hpp>

// So that the shortest jobs need no other header.
#include <cstdio>
#include <string>
#include <vector>
