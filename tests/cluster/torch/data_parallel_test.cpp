// These tests are a job, which torch_test.cpp submits. They share one file, since libtorch is slow to
// compile.

#include <torch/csrc/autograd/custom_function.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/embedding.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/adam.h>
#include <torch/optim/sgd.h>

#include <rt/torch.hpp>

// libtorch's logging has a macro of this name.
#undef CHECK
#include "support.hpp"

namespace {

namespace collective = rt::collective;
using torch::Tensor;

constexpr int batch_rows = 24;

/// Has every sort of parameter that averaging could get wrong.
struct Awkward : torch::nn::Module {
  Tensor loss(const Tensor& rows, const Tensor& inputs) {
    Tensor hidden = first(inputs + words(rows % 5));
    hidden = shared(frozen(shared(hidden.tanh()).tanh()));
    // Only the member that has row 0 uses `rare`.
    if (const Tensor is_first = rows.eq(0); is_first.any().item<bool>())
      hidden = hidden + rare(inputs) * is_first.unsqueeze(1);
    const Tensor guesses = (hidden.matmul(transposed).to(torch::kDouble) * wide).sum(1);
    return (guesses - inputs.sum(1).sin()).square().mean();
  }

  Tensor transposed = register_parameter("transposed", torch::randn({3, 8}).t() / 3);
  Tensor wide = register_parameter("wide", torch::rand({3}, torch::kDouble));
  torch::nn::Embedding words = register_module("words", torch::nn::Embedding(5, 4));
  torch::nn::Linear first = register_module("first", torch::nn::Linear(4, 8));
  torch::nn::Linear shared = register_module("again", register_module("shared", torch::nn::Linear(8, 8)));
  torch::nn::Linear frozen = register_module("frozen", torch::nn::Linear(8, 8));
  torch::nn::Linear rare = register_module("rare", torch::nn::Linear(4, 8));
  torch::nn::Linear unused = register_module("unused", torch::nn::Linear(2, 2));
};

struct Trained {
  std::vector<double> losses;
  std::vector<double> weights;
};

std::vector<double> numbers_in(const std::vector<Tensor>& tensors) {
  std::vector<double> numbers;
  for (const Tensor& tensor : tensors) {
    const Tensor plain = tensor.detach().to(torch::kDouble).contiguous();
    numbers.insert(numbers.end(), plain.data_ptr<double>(), plain.data_ptr<double>() + plain.numel());
  }
  return numbers;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  return (torch::tensor(a, torch::kDouble) - torch::tensor(b, torch::kDouble)).abs().max().item<double>();
}

struct Lesson {
  explicit Lesson(int seed, rt::Averaging averaging = {})
      : model((torch::manual_seed(seed), std::make_shared<Awkward>())),
        optimizer(rt::distinct(model->parameters()),
                  torch::optim::SGDOptions(0.1).momentum(0.8).weight_decay(0.01)),
        parallel(*model, optimizer, averaging) {
    model->frozen->weight.requires_grad_(false);
    torch::manual_seed(99);
    inputs = torch::randn({batch_rows, 4});
  }

  Tensor loss_of(int part, int parts) const {
    const Tensor rows = torch::arange(batch_rows).chunk(parts)[part];
    return model->loss(rows, inputs.index_select(0, rows));
  }
  void finish_step() {
    optimizer.step();
    optimizer.zero_grad();
    torch::optim::OptimizerOptions& options = optimizer.param_groups()[0].options();
    options.set_lr(options.get_lr() * 0.99);
    ++parallel.step;
  }
  Trained outcome() const { return {losses, numbers_in(model->parameters())}; }

  std::shared_ptr<Awkward> model;
  torch::optim::SGD optimizer;
  rt::DataParallel parallel;
  Tensor inputs;
  std::vector<double> losses;
};

constexpr int steps = 40;

/// Plain libtorch, with the whole batch.
Trained train_alone() {
  Lesson lesson(0);
  while (lesson.parallel.step < steps) {
    const Tensor loss = lesson.loss_of(0, 1);
    loss.backward();
    lesson.losses.push_back(loss.item<double>());
    lesson.finish_step();
  }
  return lesson.outcome();
}

/// Its backward pass goes on only once the gradient that came before has been averaged.
struct AwaitAverage : torch::autograd::Function<AwaitAverage> {
  static inline Tensor watched;
  static inline bool was_averaged = false;
  static Tensor forward(torch::autograd::AutogradContext*, const Tensor& input) { return input.clone(); }
  static std::vector<Tensor> backward(torch::autograd::AutogradContext*, std::vector<Tensor> gradients) {
    was_averaged = eventually([] { return watched.grad().item<float>() == 1.5F; });
    return gradients;
  }
};

struct Loose : torch::nn::Module {
  Tensor add(const std::string& name, const Tensor& value) { return register_parameter(name, value); }
};

struct Worker {
  Trained train(rt::Averaging averaging, int passes) {
    const int rank = collective::rank();
    const int parts = collective::size() * passes;
    Lesson lesson(rank, averaging);
    lesson.parallel.broadcast();
    while (lesson.parallel.step < steps) {
      double total = 0;
      for (int pass = 0; pass < passes; ++pass) {
        const Tensor loss = lesson.loss_of(rank * passes + pass, parts) / passes;
        pass + 1 < passes ? loss.backward() : lesson.parallel.backward(loss);
        total += loss.item<double>();
      }
      lesson.losses.push_back(collective::allreduce(total, collective::Op::mean));
      lesson.finish_step();
    }
    return lesson.outcome();
  }

  bool overlaps() {
    Loose model;
    const Tensor early = model.add("early", torch::ones({1}));
    const Tensor late = AwaitAverage::watched = model.add("late", torch::ones({1}));
    torch::optim::SGD optimizer(model.parameters(), 0.1);
    rt::DataParallel(model, optimizer, {.bucket_bytes = 1})
        .backward((AwaitAverage::apply(early) * late).sum() * (collective::rank() + 1));
    return AwaitAverage::was_averaged && early.grad().item<float>() == 1.5F;
  }

  /// Autograd gives both halves of the sum a view of one gradient.
  std::vector<double> odd_gradients(rt::Averaging averaging) {
    Loose model;
    const Tensor a = model.add("a", torch::ones({1, 2}));
    const Tensor b = model.add("b", torch::ones({1, 2}));
    const Tensor table = model.add("table", torch::ones({2, 1}));
    torch::optim::SGD optimizer(model.parameters(), 0.1);
    const int64_t rank = collective::rank();
    const Tensor looked_up = torch::embedding(table, torch::tensor({rank}), -1, false, /*sparse=*/true);
    rt::DataParallel(model, optimizer, averaging)
        .backward(((a.view({2}) + b.view({2})) * torch::eye(2)[rank]).sum() + looked_up.square().sum() / 2);
    a.grad().mul_(2);
    return numbers_in({a.grad(), b.grad(), table.grad()});
  }

  std::vector<double> state_after_broadcast(int root) {
    torch::manual_seed(collective::rank());
    torch::nn::BatchNorm1d model(3);
    torch::optim::Adam adam(model->parameters(), 0.1 * (collective::rank() + 1));
    const auto take_step = [&](const Tensor& inputs) {
      adam.zero_grad();
      model(inputs).pow(3).sum().backward();
      adam.step();
    };
    rt::DataParallel parallel(*model, adam);
    for (; parallel.step < 2 * int64_t{collective::rank()}; ++parallel.step) take_step(torch::randn({4, 3}));
    parallel.broadcast(root);
    take_step(torch::arange(12.0).square().view({4, 3}));
    return numbers_in(
        {model->weight, model->running_mean, model->num_batches_tracked, torch::tensor(parallel.step)});
  }

  void train_unlike_models() {
    torch::nn::Linear model(2, 2 + collective::rank());
    torch::optim::SGD optimizer(model->parameters(), 0.1);
    rt::DataParallel(*model, optimizer).backward(model(torch::ones({1, 2})).sum());
  }
};

/// Rank 1 dies between two commits, after it has sent some of a step's buckets.
Trained train_and_die() {
  Lesson lesson(rt::context().rank, {.bucket_bytes = 100});
  collective::elastic(lesson.parallel, [&] {
    while (lesson.parallel.step < steps) {
      if (lesson.parallel.step == 17 && rt::context().rank == 1 && rt::context().attempt == 0)
        lesson.model->first->weight.register_hook([](const Tensor&) { std::raise(SIGKILL); });
      lesson.parallel.backward(lesson.loss_of(collective::rank(), collective::size()));
      lesson.losses.push_back(0);
      lesson.finish_step();
      if (lesson.parallel.step % 10 == 0) collective::commit();
    }
  });
  return lesson.outcome();
}

const rt::Group<Worker>& pair() {
  static const auto workers = rt::spawn_group<Worker>(2);
  return workers;
}

Trained train_pair(rt::Averaging averaging, int passes = 1) {
  const std::vector<Trained> both = rt::get(pair().call<&Worker::train>(averaging, passes));
  CHECK(both[0].weights == both[1].weights);
  return both[0];
}

}  // namespace

TEST_CASE("two workers reach the losses and weights of one with the doubled batch") {
  const Trained alone = train_alone();
  REQUIRE(alone.losses.back() < 0.7 * alone.losses.front());
  for (const Trained& together : {train_pair({}), train_pair({.bucket_bytes = 100}),
                                  train_pair({.overlap = false}), train_pair({.bucket_bytes = 1}, 3)}) {
    const double difference = largest_difference(together.losses, alone.losses);
    MESSAGE("the losses differ by at most ", difference);
    CHECK(difference < 1e-5);
    CHECK(largest_difference(together.weights, alone.weights) < 1e-5);
  }
}

TEST_CASE("fp16 trains nearly as full precision does, and Adasum trains") {
  const Trained exact = train_pair({});
  const double difference = largest_difference(train_pair({.fp16 = true}).weights, exact.weights);
  CHECK(difference > 0);
  CHECK(difference < 0.01);
  const Trained adasum = train_pair({.adasum = true});
  CHECK(largest_difference(adasum.weights, exact.weights) > 0.01);
  CHECK(adasum.losses.back() < 0.7 * adasum.losses.front());
}

TEST_CASE("a late layer's gradient is averaged before the backward pass reaches an early one") {
  CHECK(rt::get(pair().call<&Worker::overlaps>()) == std::vector{true, true});
}

TEST_CASE("gradients that are sparse or share memory are averaged, and Adasum adds orthogonal ones") {
  using Numbers = std::vector<double>;
  CHECK(rt::get(pair().call<&Worker::odd_gradients>(rt::Averaging{}))[1] ==
        Numbers{1, 1, 0.5, 0.5, 0.5, 0.5});
  CHECK(rt::get(pair().call<&Worker::odd_gradients>(rt::Averaging{.adasum = true}))[1] ==
        Numbers{2, 2, 1, 1, 1, 1});
}

TEST_CASE(
    "a broadcast carries buffers, the optimiser's state or its absence, the learning rate and the step") {
  for (const int root : {0, 1}) {
    const auto both = rt::get(pair().call<&Worker::state_after_broadcast>(root));
    CHECK(both[0] == both[1]);
    CHECK(both[0].back() == 2 * root);
  }
}

TEST_CASE("an elastic group that loses a member in a backward pass ends as if it had not") {
  for (const int least : {2, 3}) {
    const rt::Options options{.restarts = least == 3 ? 1 : 0};
    const Trained together = rt::get(collective::run_elastic<train_and_die>({least, 3}, options), 120s);
    CHECK(largest_difference(together.weights, train_alone().weights) < 1e-5);
    CHECK(together.losses.size() > steps);
  }
}

TEST_CASE("restoring drops the gradient of a weight that has been frozen since") {
  Lesson lesson(0);
  lesson.loss_of(0, 1).backward();
  REQUIRE(lesson.model->wide.grad().defined());
  lesson.model->wide.requires_grad_(false);
  lesson.parallel.restore(lesson.parallel.save());
  CHECK_FALSE(lesson.model->wide.grad().defined());
}

TEST_CASE("models that differ, and an optimiser that lists a weight twice, are errors") {
  const auto workers = rt::spawn_group<Worker>(2);
  for (const auto& call : workers.call<&Worker::train_unlike_models>())
    CHECK_HAS(failure_of<rt::TaskError>(call), "CollectiveError");
  Awkward model;
  torch::optim::SGD twice(model.parameters(), 0.1);
  CHECK_HAS(message_of<rt::InvalidArgument>([&] { return rt::DataParallel(model, twice); }), "rt::distinct");
  Lesson lesson(0);
  CHECK_HAS(message_of<rt::InvalidArgument>([&] { lesson.parallel.restore({}); }), "the same model");
}
