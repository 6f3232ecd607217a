// What a nearest-neighbours model remembers. Rows at the same place are one point, so a search takes no
// longer for many duplicates, and no arbitrary order decides among them.
#pragma once

#include "learners/common/model_bytes.hpp"
#include "learners/common/rows.hpp"

namespace rt::learn::learners {

/// A feature as a coordinate. A missing value lies at the centre.
struct Axis {
  /// Far enough for any outlier, and near enough that no distance overflows.
  static constexpr float farthest = 1e15F;

  std::uint32_t feature = 0;
  double centre = 0;
  double factor = 1;

  float place(std::span<const float> row) const;
};

/// The features that are numbers; if there are none, the categories by their indices.
std::vector<Axis> choose_axes(DatasetView data, Rows rows, bool standardised);

/// The weight of a point's rows that have one class, or their weighted labels in a regression.
struct Vote {
  std::uint32_t output = 0;
  double amount = 0;
};

struct Points {
  struct Point {
    std::uint32_t rows = 0;
    double weight = 0;
    std::size_t first_vote = 0;
    std::uint32_t votes = 0;
  };

  Points(DatasetView data, Rows rows, std::vector<Axis> chosen_axes);
  Points(ModelReader& reader, DatasetView data);
  void write(ModelWriter& writer) const;

  /// What `row` adds to its point, at this weight.
  static Vote vote_of(DatasetView data, std::uint32_t row, double weight);

  std::vector<Axis> axes;
  /// Point after point.
  std::vector<float> coordinates;
  std::vector<Point> points;
  std::vector<Vote> votes;
  /// The point of each training row. It is not stored.
  std::vector<std::uint32_t> point_of_row;

  // What nanoflann asks of a set of points.
  std::size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(std::size_t point, std::size_t axis) const {
    return coordinates[point * axes.size() + axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

}  // namespace rt::learn::learners
