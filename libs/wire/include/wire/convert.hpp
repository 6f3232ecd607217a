/// Between the types of libs/base and their messages: `write(builder, value)` and `read(reader)`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bundle.hpp"
#include "base/ids.hpp"
#include "base/job.hpp"
#include "wire/common.capnp.h"

namespace rt::wire {

inline std::string read(capnp::Text::Reader text) { return {text.begin(), text.size()}; }
inline capnp::Text::Reader text(const std::string& text) { return {text.c_str(), text.size()}; }

/// Neither copies the bytes.
inline std::string_view view(capnp::Data::Reader data) {
  return {reinterpret_cast<const char*>(data.begin()), data.size()};
}
inline capnp::Data::Reader data(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}

Owner read(proto::Owner::Reader from);
ObjectId read(proto::ObjectId::Reader from);
Bundle read(proto::Bundle::Reader from);
JobOutcome read(proto::JobOutcome::Reader from);
TaskCounts read(proto::TaskCounts::Reader from);
std::vector<std::string> read(capnp::List<capnp::Text>::Reader from);
std::vector<LogRecord> read(capnp::List<proto::LogRecord>::Reader from);

void write(proto::Owner::Builder to, Owner owner);
void write(proto::ObjectId::Builder to, ObjectId id);
void write(proto::Bundle::Builder to, const Bundle& bundle);
void write(proto::JobOutcome::Builder to, const JobOutcome& outcome);
void write(proto::TaskCounts::Builder to, const TaskCounts& counts);
/// The list has its size already, as in `write(spec.initArgv(argv.size()), argv)`.
void write(capnp::List<capnp::Text>::Builder to, std::span<const std::string> texts);
void write(capnp::List<proto::LogRecord>::Builder to, std::span<const LogRecord> records);

}  // namespace rt::wire
