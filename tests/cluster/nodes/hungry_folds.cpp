// Bags a learner of which two fit in a CPU, and only one in 70% of 400 MiB.
#include <rt/bagging/bagging.hpp>
#include <thread>

namespace {

struct Hungry {
  std::string name() const { return "Hungry"; }
  std::vector<std::byte> fit(const rt::learn::FitRequest& request) const {
    const std::vector<char> meal(size_t{150} << 20, 1);
    // While another fold could be beside it, it holds on until one of them is killed. Then it stays
    // a little, since the one that was killed must not be put beside it again.
    const auto is_crowded = [] {
      const rt::Node node = rt::nodes().at(0);
      return node.free.cpus == 0;
    };
    for (int quiet_looks = 0; quiet_looks < 20; quiet_looks = is_crowded() ? 0 : quiet_looks + 1)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    // A use that the compiler cannot foresee, or it could leave the memory untouched.
    if (meal[request.seed % meal.size()] != 1) std::abort();
    return rt::learn::Baseline().fit(request);
  }
  std::vector<double> predict(const rt::learn::PredictRequest& request) const {
    return rt::learn::Baseline().predict(request);
  }
};

}  // namespace

int main() {
  const rt::table::Table table = rt::table::parse_csv("x,y\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n");
  const rt::learn::Dataset data = rt::learn::make_dataset(table.view(), {.label = "y"});
  const auto result = rt::bagging::fit(Hungry{}, data, {.folds = 4, .bundle = {.cpus = 0.5}, .retries = 0});
  for (const std::string& notice : result.notices) std::puts(notice.c_str());
  std::printf("%zu folds\n", result.model.folds.size());
}
