#include <cmath>

#include "common/words.hpp"
#include "plots.hpp"

namespace rt::bagging {
namespace {

constexpr const char* head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --line: #8884; --accent: #2f81f7 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0; overflow-wrap: anywhere } h2 { margin: 2rem 0 0 } p { margin: .2rem 0 .8rem; opacity: .75 }
section { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: left; border-bottom: 1px solid var(--line); white-space: nowrap }
td[colspan] { white-space: normal; opacity: .75 }
.n { text-align: right } .wide { width: 40% } .best { font-weight: 600 }
.bar { height: .7rem; border-radius: 2px; background: var(--accent) }
.matrix { width: auto; font-size: 13px }
.matrix th, .matrix td { text-align: center; border: 1px solid var(--line); padding: .25rem .35rem }
svg { width: 100%; font-size: 12px } text { fill: currentColor } circle { fill: var(--accent); opacity: .35 }
.grid { stroke: var(--line) } .zero { stroke: currentColor }
</style>
)";

std::string section(const std::string& title, const std::string& remark, const std::string& body) {
  return "<h2>" + title + "</h2><p>" + remark + "</p><section>" + body + "</section>\n";
}

std::string leaderboard(const Training& training) {
  const auto cell = [](std::optional<double> score) { return "<td class=n>" + score_text(score); };
  std::string html =
      "<table><tr><th>Model<th class=n>Out of fold<th class=n>Test<th class=n>Seconds<th class=n>Weight"
      "<th class=wide aria-hidden=true>";
  for (const Standing& row : training.leaderboard) {
    html += (row.model == training.best ? "<tr class=best><td>" : "<tr><td>") + html_text(row.model) +
            cell(row.score_val) + cell(row.score_test) +
            common::printed("<td class=n>%.1f", row.fit_seconds) + "<td class=n>" +
            (row.weight > 0 ? common::printed("%.2f", row.weight) : "") +
            common::printed("<td><div class=bar style=\"width:%.1f%%\"></div>", 100 * row.weight);
  }
  for (const Standing& row : training.left_out)
    html += "<tr><td>" + html_text(row.model) + "<td colspan=5>" + html_text(row.trouble);
  return html + "</table>";
}

std::string errors(const Training& training, const learn::Dataset& data, const learn::Dataset* test) {
  const bool has_test = test != nullptr && !test->view().labels().empty();
  const std::span<const double> labels = (has_test ? *test : data).view().labels();
  const learn::Predictions& predictions = has_test ? training.test_predictions : training.out_of_fold;
  if (predictions.rows() != labels.size()) return "";
  const std::string remark = html_text(training.best) + " on " + std::to_string(labels.size()) +
                             (has_test ? " test rows." : " training rows, each predicted out of fold.");
  if (data.schema.problem == learn::Problem::regression)
    return section("Residuals", remark, residual_plot(labels, predictions));
  return section("Confusion matrix", remark, confusion_matrix(training.model, labels, predictions));
}

}  // namespace

std::string score_text(std::optional<double> score) {
  if (!score || !std::isfinite(*score)) return "-";
  return common::printed(*score != 0 && std::abs(*score) < 0.001 ? "%.2e" : "%.4f", *score);
}

std::string html_report(const Training& training, const learn::Dataset& data, const learn::Dataset* test) {
  const std::string title = "Predicting " + html_text(data.schema.label);
  const std::string metric(to_string(training.metric));
  std::string html = head + ("<title>" + title + "</title><h1>" + title + "</h1><p>");
  html += std::to_string(data.view().rows()) + " rows, " + std::to_string(data.view().features()) +
          " features, " + std::string(to_string(data.schema.problem)) +
          common::printed("; trained in %.1f s.</p>\n", training.seconds);
  html += section(
      "Leaderboard",
      "By " + metric + (learn::higher_is_better(training.metric) ? "; higher" : "; lower") +
          " is better. Models stop early on their held-out rows, so out-of-fold scores flatter a little.",
      leaderboard(training));
  if (!training.importances.empty()) {
    html += section("Importance", "How much worse " + metric + " gets when a column's values are shuffled.",
                    importance_bars(training.importances));
  }
  html += errors(training, data, test);
  std::string notes;
  for (const auto* notices : {&data.notices, &training.notices}) {
    for (const std::string& notice : *notices) notes += "<li>" + html_text(notice);
  }
  if (!notes.empty()) html += "<h2>Notes</h2><ul>" + notes + "</ul>\n";
  return html + "</html>\n";
}

}  // namespace rt::bagging
