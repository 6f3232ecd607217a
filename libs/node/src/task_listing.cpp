/// Tasks as rows: one by one, counted by function, and as spans of time.

#include "pager.hpp"

namespace rt::node {
namespace {

/// A guest is listed by its owner.
bool is_listed(const Task& task) {
  const bool is_call = task.kind == Task::Kind::function || task.kind == Task::Kind::method;
  return is_call && task.result != nullptr && !task.guest();
}

/// Another node does not say when it starts a task, so all that it has count as running.
bool is_running(const Task& task) {
  if (task.rare->executor != nullptr || task.phase == Task::Phase::loading) return true;
  if (task.worker == nullptr || task.phase != Task::Phase::sent) return task.worker != nullptr;
  size_t room = task.worker->actor != nullptr ? task.worker->actor->setup.concurrency : 1;
  for (const Task* ahead = task.in_line.previous; ahead != nullptr && room > 0;
       ahead = ahead->in_line.previous)
    --room;
  return room > 0;
}

std::string what_it_does(const Task& task) {
  if (task.rare->executor != nullptr) return "on node " + task.rare->executor->title();
  if (task.phase == Task::Phase::loading) return "fetches its arguments";
  if (task.phase == Task::Phase::deferred) return "will reply later";
  return task.worker->blocked ? "blocked in get" : "";
}

std::string id_text(ObjectId id) { return id ? to_string(id) : ""; }
std::string id_text(const Object* object) { return object != nullptr ? to_string(object->id) : ""; }

const std::string& name_of(const PastTask& past) {
  return past.custom_name.empty() ? past.function->name : past.custom_name;
}

const char* state_of(const PastTask& past) { return past.fault == FaultKind::none ? "finished" : "failed"; }

bool is_sought(const Pager& pager, const PastTask& task) {
  return pager.matches(task.id, task.custom_name) || pager.matches({}, task.function->name);
}

Row task_row(const PastTask& task, const char* state, std::string detail) {
  return {{"id", to_string(task.id)},
          {"job", int64_t{number(task.job)}},
          {"name", name_of(task)},
          {"state", state},
          {"pid", int64_t{task.stint.pid}},
          {"attempt", int64_t{task.attempt}},
          {"seconds", seconds(task.stint.run_time)},
          {"detail", std::move(detail)}};
}

void add_details(Row& row, const Pager& pager, const PastTask& task, bool has_ended = true) {
  const auto at = [&](Instant instant) { return instant == Instant{} ? 0 : pager.microseconds(instant); };
  row.insert(row.end(),
             {{"function", task.function->name},
              {"kind", task.is_method ? "method" : "function"},
              {"worker_node", int64_t{number(task.stint.node == NodeId{} ? pager.node() : task.stint.node)}},
              {"ready_us", at(task.ready_at)},
              {"start_us", at(task.stint.began)},
              {"end_us", has_ended ? at(task.stint.began + task.stint.run_time) : 0}});
}

Stint stint_of_live(const State& state, const Task& task) {
  if (task.rare->executor != nullptr) return {.node = task.rare->executor->owner.node};
  if (task.worker == nullptr) return {};
  return task.worker->sent.front() == &task ? stint_so_far(state, task) : Stint{.pid = task.worker->pid};
}

Row live_row(const State& state, const Task& task, const Pager& pager, Explainer& explainer) {
  const PastTask so_far{.id = task.result->id,
                        .function = task.function,
                        .ready_at = task.queued_at,
                        .stint = stint_of_live(state, task),
                        .job = task.job->shown_id(),
                        .attempt = task.attempt,
                        .is_method = task.kind == Task::Kind::method,
                        .custom_name = task.rare->custom_name};
  const bool runs = is_running(task);
  Row row =
      task_row(so_far, runs ? "running" : "pending", runs ? what_it_does(task) : explainer.why_pending(task));
  if (!pager.query().has_details) return row;
  add_details(row, pager, so_far, false);
  const Task* ahead = runs ? nullptr : task_ahead_of(task);
  row.insert(row.end(), {{"actor", so_far.is_method ? id_text(task.anchor) : ""},
                         {"resources", task.demand != nullptr ? describe_need(*task.demand->need) : ""},
                         {"waits_for", id_text(missing_argument(task))},
                         {"behind", id_text(ahead != nullptr ? ahead->result : nullptr)}});
  return row;
}

Row past_row(const PastTask& past, const Pager& pager, std::string_view error) {
  Row row = task_row(past, state_of(past), std::string(first_line(error)));
  if (!pager.query().has_details) return row;
  add_details(row, pager, past);
  if (past.fault == FaultKind::none) return row;
  row.insert(row.end(), {{"error_type", std::string(name_of(past.fault))}, {"error", std::string(error)}});
  return row;
}

Row span_row(const PastTask& past, const Pager& pager) {
  Row row{{"id", to_string(past.id)},       {"job", int64_t{number(past.job)}},
          {"name", name_of(past)},          {"state", state_of(past)},

          {"pid", int64_t{past.stint.pid}}, {"submitter_pid", int64_t{past.submitter_pid}},
          {"after", id_text(past.after)}};
  add_details(row, pager, past);
  return row;
}

/// Calls `visit(record, error)` for the job's records: failures first, and the newest first.
template <class Visit>
void for_each_past(const State& state, const Pager& pager, Visit visit) {
  for (const auto* history : {&state.past.causes, &state.past.consequences}) {
    for (size_t age = 0; age < history->size(); ++age) {
      if (const FailedTask& past = (*history)[age]; pager.wants(past.job)) visit(past, past.error);
    }
  }
  for (size_t age = 0; age < state.past.finished.size(); ++age) {
    if (const PastTask& past = state.past.finished[age]; pager.wants(past.job))
      visit(past, std::string_view());
  }
}

void count_dropped(const State& state, Pager& pager) {
  uint64_t ended = 0;
  for (const auto& [key, tally] : state.past.tallies)
    ended += pager.wants(tally.shown_job) ? tally.counts.finished + tally.counts.failed : 0;
  uint64_t kept = 0;
  for_each_past(state, pager, [&](const PastTask&, std::string_view) { ++kept; });
  pager.page.dropped = ended - std::min(ended, kept);
}

/// From the workers and peers, so that a long queue costs nothing.
std::vector<const Task*> running_tasks(const State& state) {
  std::vector<const Task*> tasks;
  for (const auto& [id, worker] : state.workers) {
    for (const Task* task = worker->sent.front(); task != nullptr && is_running(*task);
         task = Line::after(task))
      tasks.push_back(task);
    for (const auto& [ticket, task] : worker->deferred) tasks.push_back(task);
    if (worker->loading != nullptr) tasks.push_back(worker->loading);
  }
  for (const auto& [owner, peer] : state.cluster.peers) {
    for (const auto& [errand, task] : peer.forwarded) tasks.push_back(task);
  }
  std::erase_if(tasks, [](const Task* task) { return !is_listed(*task); });
  std::ranges::sort(tasks, {}, &Task::sequence);
  return tasks;
}

}  // namespace

void list_tasks(const State& state, Pager& pager) {
  Explainer explainer(state);
  const auto matches = [&](const Task& task) {
    return pager.matches(task.result->id, task.name()) || pager.matches({}, task.function->name);
  };
  for (const Task* task : running_tasks(state)) {
    if (pager.wants("running") && pager.wants(task->job->shown_id()) && matches(*task))
      pager.add([&] { return live_row(state, *task, pager, explainer); });
  }
  const auto is_pending = [&](const Object& result) {
    return result.task != nullptr && is_listed(*result.task) && !is_running(*result.task) &&
           matches(*result.task);
  };
  if (pager.wants("pending")) {
    pager.add_objects(state, state.objects, is_pending,
                      [&](const Object& result) { return live_row(state, *result.task, pager, explainer); });
  }
  for_each_past(state, pager, [&](const PastTask& past, std::string_view error) {
    if (pager.wants(state_of(past)) && is_sought(pager, past))
      pager.add([&] { return past_row(past, pager, error); });
  });
  count_dropped(state, pager);
}

void list_functions(const State& state, Pager& pager) {
  std::map<std::pair<JobId, ipc::FunctionKey>, int64_t> running;
  for (const Task* task : running_tasks(state))
    running[{task->job->id, task->function->key}] += task->is_rebuild ? 0 : 1;
  for (const auto& entry : state.past.tallies) {
    const Tally& tally = entry.second;
    if (!pager.wants(tally.shown_job) || !pager.matches({}, tally.function->name)) continue;
    pager.add([&]() -> Row {
      const TaskCounts& counts = tally.counts;
      const auto live = static_cast<int64_t>(counts.submitted - counts.finished - counts.failed);
      const FailedTask* failure = tally.first_failure.get();
      return {{"job", int64_t{number(tally.shown_job)}},
              {"function", tally.function->name},
              {"submitted", static_cast<int64_t>(counts.submitted)},
              {"pending", live - running[entry.first]},
              {"running", running[entry.first]},
              {"finished", static_cast<int64_t>(counts.finished)},
              {"failed", static_cast<int64_t>(counts.failed)},
              {"retried", static_cast<int64_t>(counts.retried)},
              {"seconds", seconds(tally.run_time)},
              {"first_failure", failure != nullptr ? to_string(failure->id) : ""},
              {"failed_us",
               failure != nullptr ? pager.microseconds(failure->stint.began + failure->stint.run_time) : 0},
              {"is_cause", int64_t{tally.has_own_failure ? 1 : 0}},
              {"error_type", failure != nullptr ? std::string(name_of(failure->fault)) : ""},
              {"error", failure != nullptr ? failure->error : ""}};
    });
  }
}

void list_spans(const State& state, Pager& pager) {
  for_each_past(state, pager, [&](const PastTask& past, std::string_view) {
    if (past.stint.pid != 0 && is_sought(pager, past)) pager.add([&] { return span_row(past, pager); });
  });
  count_dropped(state, pager);
}

}  // namespace rt::node
