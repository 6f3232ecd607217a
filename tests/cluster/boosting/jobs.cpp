/// The drivers of these tests. Each takes the parts' pattern, whose label is `y`, and prints what it found.

#include <cstring>
#include <rt/async.hpp>
#include <rt/boosting/boosting.hpp>
#include <rt/learn/predictor.hpp>
#include <thread>

namespace {

using namespace rt::boosting;
namespace learn = rt::learn;
using Arguments = std::vector<std::string>;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("it is not so that " + what);
}

/// The matrix is, bit for bit, what one process makes of the same files.
void compare(const Arguments& arguments) {
  const std::string& label = arguments.at(1);
  const Matrix matrix = rt::get(load(arguments[0], {.label = label}));
  const rt::table::Table table = rt::table::read_csv(arguments[0], {.label = label});
  const learn::Dataset whole = learn::make_dataset(table.view(), {.label = label});
  require(matrix.schema.features == whole.schema.features, "the features are the same");
  require(matrix.schema.columns == whole.schema.columns, "the columns are the same");
  require(matrix.schema.classes == whole.schema.classes, "the classes are the same");
  require(matrix.rows == whole.view().rows(), "the rows are as many");
  size_t next = 0;
  for (const Part& part : matrix.parts) {
    const rt::View<std::byte> blob = rt::view(part.blob);
    const learn::DatasetView data(blob.span());
    for (size_t row = 0; row < data.rows(); ++row, ++next) {
      require(data.labels()[row] == whole.view().labels()[next] &&
                  std::memcmp(data.row(row).data(), whole.view().row(next).data(),
                              data.row(row).size_bytes()) == 0,
              "row " + std::to_string(row) + " of " + part.file + " is the same");
    }
  }
  for (const std::string& notice : matrix.notices) std::fputs(learn::notice_line(notice).c_str(), stderr);
  std::printf("%zu rows in %zu parts\n", matrix.rows, matrix.parts.size());
}

rt::Async<void> await_both(rt::Ref<Model> one, rt::Ref<Model> other) {
  const auto [first, second] = co_await rt::when_all(one, other);
  std::printf("%d and %d rounds\n", first.rounds, second.rounds);
}

void train_two(const Arguments& arguments) {
  const rt::Ref<Matrix> shared = load(arguments[0], {.label = "y"});
  rt::get(await_both(train(shared, {.rounds = 5, .workers = 2}), train(shared, {.rounds = 6, .workers = 3})));
  rt::get(await_both(train(shared, {.rounds = 7}),
                     train(load(arguments[0], {.label = "y"}),
                           {.booster = learn::BoosterKind::lightgbm, .rounds = 8, .workers = 2})));
}

struct Hog {};

void train_beside_actor(const Arguments& arguments) {
  const rt::Actor<Hog> hog = rt::with({.cpus = 1}).spawn<Hog>();
  rt::get(hog.ready());
  std::printf("%d worker\n", rt::get(train(load(arguments[0], {.label = "y"}), {.rounds = 3})).workers);
}

void predict_rows(const Arguments& arguments) {
  const rt::Ref<Matrix> rows = load(arguments[0], {.label = "y"});
  const Model model = rt::get(train(rows, {.rounds = 5}));
  const learn::Predictions spread =
      rt::get(predict(model, load_like(model.trees.schema, arguments.at(1), learn::Labels::ignored)));
  require(spread == learn::Predictor(model.trees).predict_file(arguments[1]).predictions,
          "the predictions are the same");
  std::printf("%zu predictions\n", spread.rows());
  try {
    rt::get(predict(model, load(arguments[0], {.label = "y", .drop = {"a"}})));
  } catch (const rt::TaskError& error) {
    std::puts(error.what());
  }
}

void print_nodes(const Arguments& arguments) {
  for (const Part& part : rt::get(load(arguments[0], {.label = "y"})).parts)
    std::printf("%s on %s\n", part.file.c_str(), part.node.c_str());
}

rt::Ref<Model> train_for_ever(const Arguments& arguments, Monitor monitor = {}) {
  return train(load(arguments[0], {.label = "y"}), {.booster = learn::parse_booster(arguments.at(1)),
                                                    .rounds = max_rounds,
                                                    .parameters = {{"learning_rate", "0.0001"}},
                                                    .workers = 3,
                                                    .monitor = std::move(monitor)});
}

/// Gives the CPUs back, or this waits for them.
void cancel_and_go_on(const rt::Ref<Model>& model) {
  rt::cancel(model);
  try {
    rt::get(model);
  } catch (const rt::Cancelled&) {
    rt::get(rt::with({.cpus = rt::nodes()[0].total.cpus}).spawn<Hog>().ready());
    std::puts("cancelled");
  }
}

/// Its arguments are the parts, the booster, how to end, and when: after some milliseconds, or else after 25
/// rounds.
void end_midway(const Arguments& arguments) {
  const Monitor monitor = Monitor::start();
  const rt::Ref<Model> model = train_for_ever(arguments, monitor);
  if (arguments.size() > 3) std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(arguments[3])));
  for (int round = 0; arguments.size() == 3 && round < 25 && rt::wait({model}, 1, 0.02).ready.empty();) {
    for (const Report& report : rt::get(monitor.take())) round = report.round;
  }
  std::puts("midway");
  if (arguments.at(2) == "cancel") cancel_and_go_on(model);
  if (arguments[2] == "wait") rt::get(model);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Arguments&)> drivers{
      {"compare", compare},      {"two", train_two},     {"beside", train_beside_actor},
      {"predict", predict_rows}, {"nodes", print_nodes}, {"end", end_midway}};
  drivers.at(argv[1])({argv + 2, argv + argc});
}
