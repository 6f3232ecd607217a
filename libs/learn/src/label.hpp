#pragma once

#include "encode.hpp"

#include <rt/learn/schema.hpp>

#include <optional>

namespace rt::learn::internal {

/// A schema with its label, problem and classes set. Throws `Error` if nothing can be learned from `rows`.
Schema infer_label(const table::Column& column, std::span<const std::uint32_t> rows,
                   std::optional<Problem> wanted, std::string_view source);

/// Class indices or regression targets. Throws `Error` at a target that is too large to learn.
Encoded encode_label(const Schema& schema, const table::Column& column, std::string_view source);

/// `train.csv, column "age": `, the start of a message.
std::string about_column(std::string_view source, std::string_view column);

}  // namespace rt::learn::internal
