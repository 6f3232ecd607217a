/// A parameter's values as searchers see them, and as they are stored.
#pragma once

#include <optional>
#include <random>
#include <rt/tuning/space.hpp>

#include "base/json.hpp"

namespace rt::tuning {

using Random = std::mt19937_64;

/// The same for one seed and purpose, however many other draws there have been.
Random random_for(uint64_t seed, uint64_t purpose);
double uniform(Random& random);

/// Numbers are equal whatever their type.
bool same(const Value& one, const Value& other);
std::optional<double> number_in(const Value& value);

/// Whether the choices made so far call for it.
bool exists_in(const Parameter& parameter, const Config& config);

/// Without the stray last digits that arithmetic leaves.
double tidy(double number);

/// How many values it has; 0 for a continuum.
size_t count_of(const Parameter& parameter);
/// Any value is a point from 0 to 1, such that an even draw of the point is a fair draw of the value.
Value value_at(const Parameter& parameter, double point);
double point_of(const Parameter& parameter, const Value& value);
/// The index-th of a parameter that has a count.
Value nth_value(const Parameter& parameter, size_t index);
/// Past the end if it is none of them.
size_t choice_index(const Parameter& parameter, const Value& value);

Json to_json(const Value& value);
Json to_json(const Config& config);
Json to_json(const Space& space);
/// Throws a Failure if it does not suit the space.
Config config_from(const Json& json, const Space& space);

/// Four significant digits, for people.
std::string short_text(double number);

}  // namespace rt::tuning
