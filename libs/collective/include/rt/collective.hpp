/// Allreduce and its kin, inside any actor group. docs/collectives.md is the guide.
#pragma once

#include <rt/collective/async.hpp>
#include <rt/collective/calls.hpp>
#include <rt/collective/elastic.hpp>
#include <rt/collective/elastic_group.hpp>
