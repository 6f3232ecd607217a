#include <doctest/doctest.h>

#include "support/sandbox.hpp"

namespace rt::test {
namespace {

struct Table : Sandbox {
  Table() {
    std::string text = "x,y\n";
    for (int i = 0; i < 200; ++i) text += std::to_string(i % 40) + (i % 40 < 20 ? ",low\n" : ",high\n");
    write("a.csv", text);
    write("b.csv", text);
  }

  /// What `rt train` and `rt boost` print on standard error, on a node whose GPUs are 7 and 8.
  Words messages(Environment variables) const {
    variables.insert({{"RT_XGBOOST_LIBRARY", CUDA_XGBOOST}, {"CUDA_VISIBLE_DEVICES", "7,8"}});
    Words all;
    for (const Words& command :
         {Words{"train", "a.csv", "--label", "y", "--models", "XGBoost", "--folds", "2", "--gpus-per-fold",
                "1"},
          Words{"boost", "?.csv", "--label", "y", "--workers", "2", "--gpus-per-worker", "1"}}) {
      all.push_back(expect_success(command, rt(command, variables)).err);
    }
    return all;
  }
};

TEST_CASE_FIXTURE(Table, "a CUDA build of XGBoost is told to use the GPU that its worker was granted") {
  for (const std::string& text : messages({})) {
    CHECK_MESSAGE(contains(text, "training on cuda, which is GPU "), text);
    CHECK_FALSE(contains(text, "GPU 7,8"));
    CHECK_FALSE(contains(text, "cannot use the GPU"));
  }
}

TEST_CASE_FIXTURE(Table, "one that finds no device says so, and trains on CPUs") {
  for (const std::string& text : messages({{"STAND_IN_FAULT", "no device"}})) {
    CHECK_MESSAGE(contains(text, "its CUDA finds no device"), text);
    CHECK_FALSE(contains(text, "training on cuda"));
  }
}

}  // namespace
}  // namespace rt::test
