// The convex layers of points in a plane: take off the hull's corners, and repeat.
//
// Each peeling takes one copy of a repeated point, so a crowded corner lies deep. Both halves of
// the hull are kept in a tree over the sorted points, and only the branches that lost a corner
// are rebuilt (a plain form of Overmars and van Leeuwen, 1981): about O(points * log² points).
#pragma once

#include <compare>

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::detectors {

struct Point {
  double x, y;
  auto operator<=>(const Point&) const = default;
};

class ConvexLayers {
 public:
  ConvexLayers() = default;
  ConvexLayers(std::vector<Point> points, Context& context);

  // How many layers hold the point, on their edge or inside. For one of the peeled points,
  // that is the count among the other points' layers. O(log² points).
  Index depth(Point point) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("corners", corners_)("starts", starts_)("depths", depths_);
  }
  void restore() const;

 private:
  enum class Place { kOutside, kInside, kCorner };
  Place place_in(std::size_t hull, Point point) const;

  Matrix corners_{0, 2};  // each hull's lower chain, then its upper; both from left to right
  Indices starts_{0};     // of each chain
  Indices depths_;        // the layers up to and including each distinct hull
};

}  // namespace outskirts::detectors
