/// Random programs that cannot deadlock, so that any hang is rt's fault.
///
/// A program waits only for what it started or was given. Work that holds more than CPUs never waits, and a
/// program holds a group or a reservation only while it runs such work there.
#pragma once

#include "api.hpp"
#include "scenario.hpp"

namespace rt::sim {

class Script {
 public:
  /// The refs are those that it was given.
  Script(Process& process, uint64_t seed, uint8_t depth, const Refs& given);

  Routine<> run(int steps);
  /// Uses all that it holds once more, after the faults have done their worst.
  Routine<> look_back();
  /// Some of what it still holds, to return inside its value.
  Refs some_refs();

 private:
  Routine<> step();
  void keep(const Ref& ref);
  bool has(Feature feature, uint64_t percent = 100);
  Order draft(Fact::Body body);
  void add_arguments(Order& order);
  void add_hazards(Fact& fact);
  void choose_place(Order& order);
  Routine<> launch(Order& order);
  Routine<> read(Ref ref);

  // script.cpp
  Routine<> run_task();
  Routine<> run_burst();
  Routine<> run_chain();
  Routine<> put_value();
  Routine<> read_value();
  Routine<> drop_ref();
  Routine<> cancel_task();
  Routine<> idle();
  Routine<> consume_stream();

  // script_actors.cpp
  Order draft_call(const Ref& actor);
  Routine<> spawn_actor();
  Routine<> use_name();
  Routine<> call_actor();
  Routine<> kill_actor();
  Routine<> use_group();
  Routine<> use_reservation();

  Process& process_;
  Oracle& oracle_;
  const Scenario& scenario_;
  Random random_;
  uint8_t depth_;
  Refs values_;
  Refs actors_;
  /// Calls that may be held back. The next task of this worker must not find itself behind them.
  Refs unfinished_calls_;
};

}  // namespace rt::sim
