/// The subcommands. Each has a file of its name, and a line in main.cpp.
#pragma once

#include "support/command.hpp"

namespace rt::cli {

void add_start(Command rt);
void add_stop(Command rt);
void add_up(Command rt);
void add_down(Command rt);
void add_doctor(Command rt);
void add_status(Command rt);
void add_dashboard(Command rt);
void add_drain(Command rt);
void add_build(Command rt);
void add_submit(Command rt);
void add_run(Command rt);
void add_job(Command rt);
void add_list(Command rt);
void add_timeline(Command rt);
void add_inspect(Command rt);
void add_train(Command rt);
void add_boost(Command rt);
void add_tune(Command rt);
void add_federate(Command rt);
void add_predict(Command rt);
void add_bench(Command rt);
void add_completion(Command rt);
void add_manual(Command rt);

}  // namespace rt::cli
