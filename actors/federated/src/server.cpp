#include "server.hpp"

#include <algorithm>
#include <set>

#include "base/failure.hpp"
#include "base/time.hpp"
#include "common/causes.hpp"

namespace rt::federated {
namespace {

constexpr int max_losses = 3;

/// The model's own words, with neither the call around them nor a backtrace.
std::string reason_in(const std::exception& error) {
  std::string text = common::own_words(error);
  // TorchScript's traceback ends with the cause.
  const size_t cause =
      text.starts_with("The following operation failed") ? text.rfind("Error: ") : std::string::npos;
  if (cause != std::string::npos) text.erase(0, text.rfind('\n', cause) + 1);
  return common::first_line(text);
}

double since(Instant start) { return rt::seconds(Clock::now() - start); }

}  // namespace

Server::Server(Plan plan, State state)
    : plan_(std::move(plan)),
      settings_(plan_.kit.settings),
      kit_(rt::put(plan_.kit)),
      state_(std::move(state)) {
  const Privacy& privacy = settings_.privacy;
  const double share =
      static_cast<double>(settings_.clients_per_round) / static_cast<double>(plan_.clients.size());
  // A client whose data is replaced can move the sum by twice the clip.
  if (privacy.is_global)
    accountant_.emplace(settings_.sampling, share,
                        privacy.sigma / (settings_.sampling == Sampling::fixed ? 2 : 1));
  if (!privacy.is_local) return;
  local_accountant_.emplace(Sampling::fixed, 1, privacy.local_deviation() / (2 * privacy.clip));
  state_.turns.resize(plan_.clients.size());
  most_turns_ = std::ranges::max(state_.turns);
}

void Server::with_team(const std::function<void(const Team&)>& work) {
  for (int losses = 0;; ++losses) {
    try {
      if (!team_) team_.emplace(kit_, settle(plan_.staffing, settings_.clients_per_round));
      return work(*team_);
    } catch (const TaskError& error) {
      throw Failure("the model failed: " + reason_in(error));
    } catch (const Error& error) {
      if (common::was_thrown(error)) throw Failure("cannot make the model: " + reason_in(error));
      if (losses == max_losses || (!team_ && common::is_a<Unschedulable>(error))) throw;
      notices_.push_back(common::first_line(error.what()) + "; its clients are run again");
      if (team_ && !plan_.staffing.workers) plan_.staffing.workers = static_cast<int>(team_->size());
      team_.reset();
    }
  }
}

Step Server::attempt(const std::function<void(Round&)>& work) {
  Step step;
  try {
    work(step.round);
  } catch (const std::runtime_error& error) {
    step.error = error.what();
  }
  step.notices = std::exchange(notices_, {});
  return step;
}

Step Server::begin() {
  return attempt([&](Round& round) {
    const bool is_fresh = state_.weights.empty();
    with_team([&](const Team& team) {
      if (is_fresh) state_.weights = rt::get(team.any().call<&Worker::current_weights>());
      arithmetic_ = plan_.kit.arithmetic(team.first().layers);
    });
    if (!team_->first().notice.empty()) notices_.push_back(team_->first().notice);
    if (state_.weights.size() != arithmetic_.size())
      throw Failure("the checkpoint is of another model: it has " + std::to_string(state_.weights.size()) +
                    " weights");
    if (is_fresh && settings_.validates_at_start) judge(round);
    if (is_fresh && settings_.tests_at_start) round.test = evaluate(plan_.test, round);
  });
}

std::vector<Turn> Server::sample(Round& round) const {
  Chance chance(settings_.seed, For::sampling, round.number);
  const auto all = static_cast<uint32_t>(plan_.clients.size());
  std::set<uint32_t> chosen;
  if (settings_.sampling == Sampling::poisson) {
    for (uint32_t client = 0; client < all; ++client) {
      if (chance.fraction() * all < static_cast<double>(settings_.clients_per_round)) chosen.insert(client);
    }
  } else {
    // Floyd's method, whose time does not grow with the population.
    for (uint32_t top = all - settings_.clients_per_round; top < all; ++top) {
      if (!chosen.insert(chance() % (top + 1)).second) chosen.insert(top);
    }
  }
  std::vector<Turn> turns;
  for (const uint32_t client : chosen) {
    Chance fate(settings_.seed, For::absence, round.number, client);
    fate.fraction() < settings_.drop_chance
        ? void(++round.dropped)
        : turns.push_back({client, plan_.clients[client], fate.fraction() < settings_.stale_chance});
  }
  return turns;
}

Harvest Server::gather(const std::vector<Turn>& turns, Round& round) {
  Call call{round.number, settings_.client.rate * std::pow(settings_.client_rate_decay, state_.setbacks), 0,
            state_.last_loss.value_or(std::log(std::max(plan_.kit.task.classes, plan_.kit.task.vocabulary)))};
  for (const Turn& turn : turns) call.usual_samples += turn.samples.count;
  // A late update is added to the next round's, so then the scale must stay the same.
  if (settings_.stale_chance > 0) {
    call.usual_loss = 0;
    call.usual_samples = plan_.clients.front().count;
  } else {
    call.usual_samples /= static_cast<double>(std::max<size_t>(turns.size(), 1));
  }
  std::vector<Harvest> harvests;
  double elapsed = 0;
  with_team([&](const Team& team) {
    const Instant start = Clock::now();
    harvests = team.play(rt::put(state_.weights), call, turns);
    elapsed = since(start);
  });

  const Instant start = Clock::now();
  Harvest all;
  for (Harvest& harvest : harvests) {
    round.sent_bytes += static_cast<int64_t>(harvest.fresh.bytes() + harvest.stale.bytes());
    all.add(std::move(harvest), arithmetic_);
  }
  Timing& time = round.seconds;
  double slowest = 0;
  for (const auto& [training, summing] : all.seconds) {
    time.training += training / static_cast<double>(team_->size());
    time.aggregation += summing / static_cast<double>(team_->size());
    slowest = std::max(slowest, training + summing);
  }
  time.waiting = std::max(0.0, slowest - time.training - time.aggregation);
  time.transfer = std::max(0.0, elapsed - slowest);
  time.aggregation += since(start);
  round.upload_bytes = all.upload_bytes;
  round.clients = std::ssize(all.tallies);
  round.diverged = std::ssize(turns) - round.clients;
  return all;
}

void Server::apply(Harvest harvest, Round& round) {
  std::ranges::sort(harvest.tallies, {}, &std::pair<uint32_t, Tally>::first);
  Tally all;
  for (const auto& [client, tally] : harvest.tallies)
    all = {all.loss + tally.loss, 0, all.answers + tally.answers};
  if (all.answers > 0 && std::isfinite(all.loss))
    state_.last_loss = round.train_loss = all.loss / all.answers;

  const Privacy& privacy = settings_.privacy;
  const auto total_of = [&](Sum& sum, uint64_t which) {
    std::vector<double> total = std::move(sum).finish(arithmetic_);
    const double weight = total.back();
    // Late updates get noise of their own, or a client could count twice under one draw.
    if (privacy.is_global)
      Chance(settings_.seed, For::server_noise, round.number, which)
          .add_noise(total, privacy.sigma * privacy.clip);
    total.back() = weight;
    return total;
  };
  std::vector<double> total = total_of(harvest.fresh, 0);
  for (size_t i = 0; i < state_.stale.size(); ++i) total[i] += state_.stale[i];
  if (settings_.stale_chance > 0) state_.stale = total_of(harvest.stale, 1);
  // How many have answered is itself private.
  const double weight = privacy.is_global ? static_cast<double>(settings_.clients_per_round) : total.back();
  if (weight == 0) return;
  std::vector<float> mean(state_.weights.size());
  for (size_t i = 0; i < mean.size(); ++i) mean[i] = static_cast<float>(total[i] / weight);
  if (auto* own = local(plan_.on_server)) own(round.number, state_.weights, mean);
  step(settings_.optimizer, rate_at(settings_.optimizer, settings_.schedule, round.number, state_.plateaus),
       arithmetic_.layers, mean, state_.moments, state_.weights);
}

std::optional<Scores> Server::evaluate(const std::vector<Stretch>& parts, Round& round) {
  if (parts.empty()) return std::nullopt;
  const Instant start = Clock::now();
  Tally tally;
  with_team([&](const Team& team) { tally = team.evaluate(rt::put(state_.weights), parts); });
  round.seconds.evaluation += since(start);
  return Scores{tally.loss / tally.answers, tally.right / tally.answers};
}

void Server::judge(Round& round) {
  round.validation = evaluate(plan_.validation, round);
  if (!round.validation) return;
  const double merit = settings_.judges_by_accuracy ? round.validation->accuracy : -round.validation->loss;
  if (merit > state_.best_merit.value_or(-HUGE_VAL)) {
    state_.best_merit = merit;
    state_.recent_setbacks = 0;
    if (settings_.falls_back) state_.best_weights = state_.weights;
    return;
  }
  ++state_.setbacks;
  if (++state_.recent_setbacks > settings_.schedule.period) {
    ++state_.plateaus;
    state_.recent_setbacks = 0;
  }
  round.fell_back = !state_.best_weights.empty();
  if (round.fell_back) state_.weights = state_.best_weights;
}

void Server::account(const std::vector<Turn>& turns, Round& round) {
  if (accountant_) round.epsilon = accountant_->epsilon(round.number, settings_.privacy.delta);
  if (!local_accountant_) return;
  for (const Turn& turn : turns) most_turns_ = std::max(most_turns_, ++state_.turns[turn.client]);
  round.local_epsilon = local_accountant_->epsilon(most_turns_, settings_.privacy.delta);
}

Step Server::next_round() {
  return attempt([&](Round& round) {
    round.number = state_.round + 1;
    const std::vector<Turn> turns = sample(round);
    Harvest harvest = gather(turns, round);
    if (round.clients == 0 && round.diverged > 0)
      throw Failure(
          "training has diverged: in round " + std::to_string(round.number) +
          " no client's update was finite and of a sane size\n  lower the clients' or the server's rate");
    const Instant start = Clock::now();
    apply(std::move(harvest), round);
    if (settings_.replay)
      with_team([&](const Team& team) {
        state_.weights =
            rt::get(team.any().call<&Worker::replay>(rt::put(state_.weights), plan_.server, round.number));
      });
    account(turns, round);
    round.seconds.aggregation += since(start);
    if (round.number % settings_.validate_every == 0) judge(round);
    if (round.number % settings_.test_every == 0 || round.number == settings_.rounds)
      round.test = evaluate(plan_.test, round);
    state_.round = round.number;
  });
}

std::string Server::model_file() {
  std::string file;
  with_team(
      [&](const Team& team) { file = rt::get(team.any().call<&Worker::save>(rt::put(state_.weights))); });
  return file;
}

}  // namespace rt::federated
