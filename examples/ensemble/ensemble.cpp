// What `rt train` and `rt predict` do, from C++.
//   rt submit examples/ensemble/ensemble.cpp -- .deps/adult/adult.data c15 model
#include <fstream>
#include <rt/bagging/train.hpp>

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: rt submit %s -- FILE LABEL FOLDER\n", argv[0]);
    return 2;
  }
  const rt::table::Table table = rt::table::read_csv(argv[1], {.label = argv[2]});
  const rt::learn::Dataset data = rt::learn::make_dataset(table.view(), {.label = argv[2]});

  rt::bagging::TrainOptions options = rt::bagging::preset("fast", data.schema.problem);
  options.time_limit = 60;
  options.importance = true;
  options.out = argv[3];
  const rt::bagging::Training training = rt::bagging::train(data, options);
  for (const rt::bagging::Standing& row : training.leaderboard)
    std::printf("%-20s %.4f\n", row.model.c_str(), row.score_val.value());
  std::ofstream(options.out + "/report.html") << rt::bagging::html_report(training, data);

  // This part needs no cluster, and works in any program.
  const rt::learn::Predictor predictor(options.out);
  std::printf("the first row is %s\n", predictor.predict_file(argv[1]).labels.at(0).c_str());
}
