// Eight folds of LightGBM, trained in parallel by a group of actors.
//   rt submit examples/bagging/bagging.cpp -- .deps/adult/adult.data c15
#include <rt/bagging/bagging.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: rt submit %s -- FILE LABEL\n", argv[0]);
    return 2;
  }
  const rt::table::Table table = rt::table::read_csv(argv[1]);
  const rt::learn::Dataset data = rt::learn::make_dataset(table.view(), {.label = argv[2]});

  const auto show = [](const rt::bagging::Progress& progress) {
    if (progress.event != rt::bagging::Progress::Event::finished) return;
    std::fprintf(stderr, "fold %s: %.4f in %.2f s\n", progress.fold.c_str(), progress.score,
                 progress.seconds);
  };
  const rt::bagging::Result result =
      rt::bagging::fit(rt::learn::LightGbm{}, data, {.folds = 8, .on_progress = show});

  std::printf("out-of-fold %s: %.4f on %zu rows, in %.1f s\n", std::string(to_string(result.metric)).c_str(),
              result.score, data.view().rows(), result.seconds);
}
