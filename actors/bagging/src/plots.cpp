#include "plots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/words.hpp"

namespace rt::bagging {
namespace {

constexpr size_t max_bars = 40;
constexpr size_t max_classes = 30;
constexpr size_t max_points = 3000;

/// Maps values to pixels, between round numbers.
struct Axis {
  double low;
  double high;
  double step;
  double first_pixel;
  double last_pixel;

  Axis(double least, double most, double first, double last) : first_pixel(first), last_pixel(last) {
    const double rough = std::max({most - least, std::abs(most) * 1e-6, 1e-12}) / 6;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    low = std::floor(least / step) * step;
    high = std::max(std::ceil(most / step) * step, low + step);
  }
  std::string pixel(double value) const {
    return common::printed("%.1f", first_pixel + (value - low) / (high - low) * (last_pixel - first_pixel));
  }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= std::lround((high - low) / step); ++i)
      values.push_back(std::round(low / step + i) * step + 0.0);
    return values;
  }
};

/// The classes that get a row and a column: the commonest, in their usual order.
std::vector<size_t> shown_classes(size_t classes, std::span<const double> labels) {
  std::vector<size_t> counts(classes);
  for (const double label : labels) ++counts[static_cast<size_t>(label)];
  std::vector<size_t> shown(classes);
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, std::greater(), [&](size_t index) { return counts[index]; });
  shown.resize(std::min(classes, max_classes));
  std::ranges::sort(shown);
  return shown;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    safe += is_markup ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return safe;
}

std::string importance_bars(const std::vector<Importance>& importances) {
  std::string html =
      "<table><tr><th>Column<th class=n>Loss of score<th class=n>Deviation<th class=wide aria-hidden=true>";
  for (const Importance& one : std::span(importances).first(std::min(importances.size(), max_bars))) {
    const double share = one.mean > 0 ? one.mean / importances[0].mean : 0;
    html += "<tr><td>" + html_text(one.column) + "<td class=n>" + score_text(one.mean) + "<td class=n>" +
            score_text(one.deviation) +
            common::printed("<td><div class=bar style=\"width:%.1f%%\"></div>", 100 * share);
  }
  html += "</table>";
  if (importances.size() > max_bars)
    html += "<p>" + std::to_string(importances.size() - max_bars) + " more columns matter less.</p>";
  return html;
}

std::string confusion_matrix(const learn::Ensemble& model, std::span<const double> labels,
                             const learn::Predictions& predictions) {
  const std::vector<std::string>& names = model.schema.classes;
  std::vector<std::vector<size_t>> counts(names.size(), std::vector<size_t>(names.size()));
  for (size_t row = 0; row < labels.size(); ++row)
    ++counts[static_cast<size_t>(labels[row])][learn::chosen_class(predictions.row(row), model.threshold)];
  const std::vector<size_t> shown = shown_classes(names.size(), labels);
  std::string html = "<table class=matrix><tr><th>Actual \\ predicted";
  for (const size_t chosen : shown) html += "<th>" + html_text(names[chosen]);
  for (const size_t actual : shown) {
    html += "<tr><th>" + html_text(names[actual]);
    const double rows = std::accumulate(counts[actual].begin(), counts[actual].end(), 0.0);
    for (const size_t chosen : shown) {
      const size_t count = counts[actual][chosen];
      const double shade = count == 0 ? 0 : 0.08 + 0.55 * static_cast<double>(count) / rows;
      html += std::string("<td style=\"background:rgba(") + (actual == chosen ? "47,129,247" : "230,120,30") +
              common::printed(",%.2f)\">", shade) + (count == 0 ? "" : std::to_string(count));
    }
  }
  html += "</table>";
  if (shown.size() < names.size())
    html += "<p>Only the " + std::to_string(shown.size()) + " commonest classes are shown.</p>";
  return html;
}

std::string residual_plot(std::span<const double> labels, const learn::Predictions& predictions) {
  std::vector<double> across;
  std::vector<double> up;
  const size_t points = std::min(labels.size(), max_points);
  for (size_t point = 0; point < points; ++point) {
    const size_t row = point * labels.size() / points;
    across.push_back(predictions.values[row]);
    up.push_back(labels[row] - predictions.values[row]);
  }
  const Axis x(std::ranges::min(across), std::ranges::max(across), 80, 770);
  const Axis y(std::min(std::ranges::min(up), 0.0), std::max(std::ranges::max(up), 0.0), 350, 10);
  std::string svg = R"(<svg viewBox="0 0 800 400" role="img" aria-label="Residuals against predictions">)";
  for (const double tick : y.ticks()) {
    svg += std::string("<path class=\"") + (tick == 0 ? "zero" : "grid") + "\" d=\"M80 " + y.pixel(tick) +
           R"(H770"/><text x="72" dy="4" text-anchor="end" y=")" + y.pixel(tick) +
           common::printed("\">%g</text>", tick);
  }
  for (const double tick : x.ticks())
    svg +=
        R"(<text y="370" text-anchor="middle" x=")" + x.pixel(tick) + common::printed("\">%g</text>", tick);
  for (size_t point = 0; point < points; ++point)
    svg += R"(<circle r="2" cx=")" + x.pixel(across[point]) + "\" cy=\"" + y.pixel(up[point]) + "\"/>";
  return svg +
         R"(<text x="425" y="394" text-anchor="middle">Predicted</text>)"
         R"svg(<text transform="translate(14 180) rotate(-90)" text-anchor="middle">Actual less predicted</text></svg>)svg";
}

}  // namespace rt::bagging
