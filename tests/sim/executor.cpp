/// What a worker does with each Run, and the bodies of the functions.

#include "scale.hpp"
#include "script.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

/// A Run's arguments, read and checked.
struct Inputs {
  uint64_t answer = 0;
  Refs refs;
  std::optional<Payload> saved;
  /// With the nonce of the value in each, which must stay there while the task runs.
  std::vector<std::pair<ipc::Block, uint64_t>> blocks;
  uint64_t block_bytes = 0;
};

struct Outcome {
  Fault fault;
  Refs refs;
};

class Executor {
 public:
  explicit Executor(Process& process) : process_(process), oracle_(process.world.oracle) {}

  Routine<> execute(const Message& message);
  bool has_replies_due() const { return !deferred_.empty(); }
  Routine<> send_deferred_replies();

 private:
  Inputs read_inputs(const ipc::Run& run);
  void check_still_there(const std::vector<std::pair<ipc::Block, uint64_t>>& blocks, ObjectId reader);
  Routine<Outcome> run_body(const ipc::Run& run, const Fact& fact, const Inputs& inputs);
  Routine<Outcome> run_method(const Fact& fact, const Inputs& inputs);
  Routine<Outcome> run_stream(const ipc::Run& run, const Fact& fact, uint64_t answer);
  Routine<Fault> save();
  Routine<> sign_roll();

  Process& process_;
  Oracle& oracle_;
  /// The actor's state: how many calls it has taken, and the last put that one of them brought.
  uint64_t count_ = 0;
  Refs kept_;
  bool saves_ = false;
  ipc::ActorSetup setup_;
  uint32_t round_ = 0;
  std::vector<std::tuple<ObjectId, ipc::Ticket, Payload>> deferred_;
};

Inputs Executor::read_inputs(const ipc::Run& run) {
  Inputs inputs;
  std::vector<Payload> values;
  for (const ipc::Dependency& dependency : run.dependencies) {
    // Only a Run of more than a megabyte leaves values out.
    require(dependency.value && dependency.value->fault == FaultKind::none, "protocol",
            "a Run lacks the value of {}", dependency.id);
    const std::optional<ipc::Block>& block = dependency.value->block;
    values.push_back(decode(block ? process_.host.read(block->offset, block->size) : dependency.value->data,
                            dependency.id));
    if (block) inputs.blocks.emplace_back(*block, values.back().nonce);
    if (block) inputs.block_bytes += block->size;
  }
  if (run.actor && run.actor->restores) {
    inputs.saved = values.back();
    values.pop_back();
  }
  const Payload arguments = run.arguments_are_stored ? values.back() : decode(run.arguments, run.id);
  if (run.arguments_are_stored) values.pop_back();
  inputs.answer = arguments.answer;
  for (const ObjectId id : arguments.refs) inputs.refs.push_back(process_.adopt(id));
  for (size_t i = 0; i < values.size(); ++i) {
    oracle_.on_value(process_, run.dependencies[i].id, values[i], true);
    inputs.answer = blend(inputs.answer, values[i].answer);
    for (const ObjectId id : values[i].refs) inputs.refs.push_back(process_.adopt(id));
  }
  return inputs;
}

void Executor::check_still_there(const std::vector<std::pair<ipc::Block, uint64_t>>& blocks,
                                 ObjectId reader) {
  for (const auto& [block, nonce] : blocks) {
    require(decode(process_.host.read(block.offset, block.size), reader).nonce == nonce, "intact",
            "an argument of {} was replaced while it ran", reader);
  }
}

Routine<> Executor::execute(const Message& message) {
  ipc::Decoder decoder(message);
  decoder.tag<ipc::Down>();
  const auto run = decoder.read<ipc::Run>();
  const Instant start = process_.world.timeline.now();
  const ObjectId id = subject_of(process_, run);
  if (run.actor) process_.actor = id;
  process_.running.push_back(id);
  process_.heeds_budget = process_.spent_bytes < process_.assignment.submit_budget_bytes / 2;
  oracle_.on_start(process_, id, run);
  if (run.timed) process_.send(ipc::Started{run.ticket});

  const Fact& fact = oracle_.fact(id);
  const Inputs inputs = read_inputs(run);
  require(inputs.answer == fact.answer, "right value", "{} got the wrong arguments", id);
  const Pinned pinned(process_, inputs.block_bytes);
  const Outcome outcome = co_await run_body(run, fact, inputs);
  check_still_there(inputs.blocks, id);
  if (!outcome.refs.empty()) oracle_.fact(id).has_refs = true;

  Packed packed;
  packed.refusal = fact.throws ? Fault{FaultKind::task_error, "it threw"} : outcome.fault;
  const Payload result{.answer = inputs.answer, .count = count_, .refs = ids_of(outcome.refs)};
  if (fact.is_deferred && !packed.refusal) {
    deferred_.emplace_back(id, run.ticket, Payload{.answer = inputs.answer, .count = count_});
    process_.send(ipc::Deferred{run.ticket});
    co_return {};
  }
  if (!packed.refusal && !run.actor && fact.body != Fact::Body::stream) {
    // A value may come out smaller when it is made again.
    const bool is_large = fact.is_large && (fact.starts == 1 || process_.world.random.percent(85));
    packed = co_await pack(process_, result, is_large);
  }
  process_.send(ipc::Done{run.ticket, process_.world.timeline.now() - start, packed.value(),
                          packed.refusal ? ipc::Ids() : ipc::Ids(result.refs)});
  std::erase(process_.running, id);
  if (!process_.actor) process_.using_now = nullptr;
  co_return {};
}

Routine<> Executor::send_deferred_replies() {
  for (const auto& [id, ticket, result] : std::exchange(deferred_, {})) {
    const Packed packed = co_await pack(process_, result, oracle_.fact(id).is_large);
    process_.send(ipc::Done{ticket, 1ms, packed.value()});
    std::erase(process_.running, id);
  }
  co_return {};
}

Routine<Outcome> Executor::run_body(const ipc::Run& run, const Fact& fact, const Inputs& inputs) {
  Outcome outcome;
  if (run.actor) {
    setup_ = *run.actor;
    saves_ = run.actor->saves && oracle_.actor(process_.actor).saves;
    if (inputs.saved) {
      count_ = inputs.saved->count;
      for (const ObjectId id : inputs.saved->refs) kept_.push_back(process_.adopt(id));
    }
    oracle_.on_restored(process_, process_.actor, count_);
  }
  co_await process_.sleep(fact.work);
  if (fact.body == Fact::Body::constructor) {
    if (!fact.throws) oracle_.actor(process_.actor).is_constructed = true;
  } else if (fact.body == Fact::Body::method) {
    outcome = co_await run_method(fact, inputs);
  } else if (fact.body == Fact::Body::stream) {
    outcome = co_await run_stream(run, fact, inputs.answer);
  } else if (fact.body == Fact::Body::branch) {
    outcome.refs = co_await run_branch(process_, fact.items);
  } else if (fact.body == Fact::Body::nested) {
    Script script(process_, fact.seed, fact.depth, inputs.refs);
    co_await script.run(1 + static_cast<int>(fact.seed % 7));
    outcome.refs = script.some_refs();
  } else if (!inputs.refs.empty() && fact.seed % 2 == 0) {
    outcome.refs.push_back(inputs.refs.front());
  }
  co_return outcome;
}

Routine<Outcome> Executor::run_method(const Fact& fact, const Inputs& inputs) {
  Outcome outcome;
  ++count_;
  if (setup_.group_size > 1) co_await sign_roll();
  if (!kept_.empty() && fact.seed % 3 == 0) co_await get(process_, kept_.front());
  if (fact.seed % 5 == 0) outcome.refs = kept_;
  for (const Ref& ref : inputs.refs) {
    // One with refs could lead back to this actor, and counting does not free a cycle.
    if (oracle_.fact(ref->id).kind == Fact::Kind::put && !oracle_.fact(ref->id).has_refs)
      kept_.assign(1, ref);
  }
  if (fact.depth > 0) {
    Order order;
    order.fact = {
        .is_large = fact.is_large, .retries = 3, .seed = ~fact.seed, .work = fact.work, .bundle = &one_cpu};
    const Ref child = co_await submit(process_, order);
    if (fact.seed % 2 == 0) co_await get(process_, child);
    outcome.refs.push_back(child);
  }
  if (saves_) outcome.fault = co_await save();
  co_return outcome;
}

Routine<> Executor::sign_roll() {
  const std::string card = fmt::format("{} {}", process_.pid, count_);
  const ipc::Entry entry{card, round_ + 1, fmt::format("round {}", round_ + 1)};
  const ipc::RequestId request = process_.new_request();
  process_.send(ipc::Sign{request, entry});
  const ipc::Answer answer = co_await process_.answer_to("its group's roll", request);
  // Its owner has ended it.
  if (answer.message.empty()) co_return {};
  const auto roll = ipc::from_bytes<ipc::Roll>(answer.message);
  const ipc::Seat& seat = roll.seats.at(setup_.rank);
  require(seat.card == card && !seat.has_ended && roll.round > round_ &&
              roll.lineup == fmt::format("round {}", roll.round),
          "roll", "actor {} reads a roll that lacks what it wrote", process_.actor);
  round_ = roll.round;
  co_return {};
}

Routine<Fault> Executor::save() {
  const Payload state{.count = count_, .refs = ids_of(kept_)};
  const Packed packed = co_await pack(process_, state, oracle_.fact(process_.actor).is_large);
  if (!packed.refusal) process_.send(ipc::Saved{packed.value(), state.refs});
  co_return packed.refusal;
}

Routine<Outcome> Executor::run_stream(const ipc::Run& run, const Fact& fact, uint64_t answer) {
  Outcome outcome;
  for (uint32_t index = 0; index < fact.items && !outcome.fault; ++index) {
    const Payload item{.answer = blend(answer, index)};
    const Packed packed = co_await pack(process_, item, fact.is_large);
    outcome.fault = packed.refusal;
    if (outcome.fault) break;
    const ipc::RequestId request = process_.new_request();
    process_.send(ipc::Yield{request, run.ticket, packed.value()});
    const auto has_answer = [&] { return process_.has_answer(request); };
    co_await process_.block("its consumer", has_answer);
    const ipc::Answer reply = co_await process_.answer_to("its consumer", request);
    outcome.fault = {reply.fault, reply.message};
    co_await process_.sleep(fact.work);
  }
  co_return outcome;
}

Routine<int> run_driver(Process& process) {
  const Scenario& scenario = process.world.scenario;
  if (scenario.is_scale) {
    const Refs everything = co_await run_branch(process, scenario.machines.size());
    co_return 0;
  }
  Script script(process, blend(scenario.seed, number(process.assignment.job)), 2, {});
  co_await script.run(scenario.driver_steps);
  co_await script.look_back();
  co_return 0;
}

}  // namespace

Routine<int> worker_main(Process& process) {
  if (process.assignment.is_driver) {
    const int code = co_await run_driver(process);
    co_return code;
  }
  Executor executor(process);
  while (true) {
    const Instant reply_at = executor.has_replies_due() ? process.world.timeline.now() + 2ms : never;
    const std::optional<Message> message = co_await process.claim_next(reply_at);
    if (!message) co_return 0;
    if (message->empty()) {
      co_await executor.send_deferred_replies();
    } else {
      co_await executor.execute(*message);
    }
  }
}

}  // namespace rt::sim
