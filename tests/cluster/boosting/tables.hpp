/// Tables to boost on, and what these tests share.
#pragma once

#include "../nodes/fixtures.hpp"

namespace rt::test {

inline constexpr const char* heading = "a,b,colour,y\n";

enum class Label : uint8_t { binary, multiclass, number };

/// Rows `first` to `end` of one endless table, whose label follows from its columns but for some noise.
Words rows(int first, int end, Label label = Label::binary);

/// The lines, each with a line feed.
std::string text_of(const Words& lines);

/// data/0.part and so on of 2,000 rows in all, each with a header, and 500 others in test.csv.
void write_parts(const TemporaryFolder& folder, Label label = Label::binary, int parts = 4);

/// `rt boost` on those, with `--json`.
Words boost(const Words& flags);

/// The command line that submits a driver of jobs.cpp.
inline Words driver(const Words& arguments, const Words& flags = {}) {
  return joined(joined({"submit", JOBS}, flags), joined({"--"}, arguments));
}

inline Json summary_of(const Result& result) {
  REQUIRE_MESSAGE(result.status == 0, result);
  return Json::parse(result.out);
}

/// See tapped_boosters.cpp.
inline const Environment tapped{{"RT_XGBOOST_LIBRARY", TAPPED}, {"RT_LIGHTGBM_LIBRARY", TAPPED}};

inline const Words boosters{"xgboost", "lightgbm"};

}  // namespace rt::test
