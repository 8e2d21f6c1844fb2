#include "outskirts/detectors/convex_layers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kLeafPoints = 16;
constexpr int kLower = 1, kUpper = -1;

// 1 if c is left of the line from a to b, and -1 if right. Points that are in line but for
// rounding give 0, so that rescaling a column of whole numbers changes no layer.
int side_of(Point a, Point b, Point c) {
  const double first = (b.x - a.x) * (c.y - a.y), second = (b.y - a.y) * (c.x - a.x);
  const double slack = 1e-10 * (std::abs(first) + std::abs(second));
  return (first - second > slack) - (second - first > slack);
}

// One half of the hull of the points that still have copies. The points are sorted and distinct.
class HalfHull {
 public:
  HalfHull(const std::vector<Point>& points, const Indices& copies, int turn, Context& context)
      : points_(points),
        copies_(copies),
        turn_(turn),
        leaves_(std::bit_ceil(points.size() / kLeafPoints + 1)),
        chains_(2 * leaves_),
        stale_(2 * leaves_, true),
        context_(context) {}

  const Indices& corners(std::size_t node = 1) {
    Indices& chain = chains_[node];
    if (!stale_[node]) return chain;
    stale_[node] = false;
    chain.clear();
    if (node % 1024 == 0) context_.poll();
    if (node < leaves_) {
      for (const std::size_t child : {2 * node, 2 * node + 1}) {
        for (Index point : corners(child)) extend(chain, point);
      }
    } else {
      const std::size_t begin = (node - leaves_) * kLeafPoints;
      for (Index point = begin; point < std::min(begin + kLeafPoints, points_.size()); ++point) {
        if (copies_[point] > 0) extend(chain, point);
      }
    }
    return chain;
  }

  void forget(Index point) {
    for (std::size_t node = leaves_ + point / kLeafPoints; node > 0; node /= 2) stale_[node] = true;
  }

 private:
  // Andrew's monotone chain.
  void extend(Indices& chain, Index point) const {
    while (chain.size() >= 2 &&
           side_of(points_[chain.end()[-2]], points_[chain.back()], points_[point]) != turn_) {
      chain.pop_back();
    }
    chain.push_back(point);
  }

  const std::vector<Point>& points_;
  const Indices& copies_;
  int turn_;
  std::size_t leaves_;
  std::vector<Indices> chains_;
  std::vector<char> stale_;
  Context& context_;
};

// Sorts the points and merges equal ones.
Indices count_copies(std::vector<Point>& points, Context& context) {
  Values keys(points.size());
  for (const auto coordinate : {&Point::y, &Point::x}) {
    std::ranges::transform(points, keys.begin(), coordinate);
    points = gather(points, ascending_order(keys));
    context.poll();
  }
  Indices copies;
  for (const Point point : points) {
    if (copies.empty() || point != points[copies.size() - 1]) {
      points[copies.size()] = point;
      copies.push_back(0);
    }
    ++copies.back();
  }
  points.resize(copies.size());
  return copies;
}

}  // namespace

ConvexLayers::ConvexLayers(std::vector<Point> points, Context& context) {
  Indices copies = count_copies(points, context);
  HalfHull lower(points, copies, kLower, context), upper(points, copies, kUpper, context);
  for (Index depth = 0; !lower.corners().empty(); context.poll()) {
    Indices hull;
    std::ranges::set_union(lower.corners(), upper.corners(), std::back_inserter(hull));
    for (HalfHull* half : {&lower, &upper}) {
      for (Index point : half->corners()) {
        const double cells[] = {points[point].x, points[point].y};
        corners_.append(cells);
      }
      starts_.push_back(corners_.rows);
    }
    // The hull stays the same until one of its corners runs out of copies.
    const Index repeats = std::ranges::min(gather(copies, hull));
    depths_.push_back(depth += repeats);
    for (Index point : hull) {
      if ((copies[point] -= repeats) > 0) continue;
      lower.forget(point);
      upper.forget(point);
    }
  }
}

void ConvexLayers::restore() const {
  require(corners_.columns == 2 && starts_.size() == 2 * depths_.size() + 1 &&
              starts_.back() == corners_.rows &&
              std::ranges::adjacent_find(starts_, std::greater_equal()) == starts_.end(),
          "The convex layers' sizes disagree.");
}

ConvexLayers::Place ConvexLayers::place_in(std::size_t hull, Point point) const {
  const auto corner = [&](std::size_t i) { return Point{corners_[i][0], corners_[i][1]}; };
  for (const std::size_t chain : {2 * hull, 2 * hull + 1}) {
    std::size_t left = starts_[chain], right = starts_[chain + 1] - 1;
    if (point < corner(left) || corner(right) < point) return Place::kOutside;
    while (right - left > 1) {
      const std::size_t middle = (left + right) / 2;
      (point < corner(middle) ? right : left) = middle;
    }
    if (point == corner(left) || point == corner(right)) return Place::kCorner;
    const int outside = chain % 2 ? -kUpper : -kLower;
    if (side_of(corner(left), corner(right), point) == outside) return Place::kOutside;
  }
  return Place::kInside;
}

Index ConvexLayers::depth(Point point) const {
  Index found = 0;
  for (std::size_t low = 0, high = depths_.size(); low < high;) {
    const std::size_t hull = (low + high) / 2;
    const Place place = place_in(hull, point);
    if (place == Place::kOutside) {
      high = hull;
    } else {
      // Without the point, peeling runs the same until the layer that takes its last copy.
      found = depths_[hull] - (place == Place::kCorner);
      low = hull + 1;
    }
  }
  return found;
}

}  // namespace outskirts::detectors
