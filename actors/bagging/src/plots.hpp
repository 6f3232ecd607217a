/// The figures of the report, as HTML with no script.
#pragma once

#include <rt/bagging/train.hpp>

namespace rt::bagging {

/// `text` as it must stand in an element or a quoted attribute.
std::string html_text(std::string_view text);

std::string importance_bars(const std::vector<Importance>& importances);

std::string confusion_matrix(const learn::Ensemble& model, std::span<const double> labels,
                             const learn::Predictions& predictions);

std::string residual_plot(std::span<const double> labels, const learn::Predictions& predictions);

}  // namespace rt::bagging
