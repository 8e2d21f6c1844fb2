#include "outskirts/uncertain/gaussian_ball.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>

#include "outskirts/uncertain/error_model.hpp"

namespace outskirts::uncertain {
namespace {

using Complex = std::complex<double>;

// In units of the errors, the ball is an ellipse. Across its edge the probability has a closed
// form; along it, that changes slowly enough for Gauss-Hermite quadrature. Gives nothing where the
// edge bends too much for that.
std::optional<double> along_edge(Axis x, Axis y) {
  constexpr double kNodes[] = {0.6167065901925941, 1.8891758777537109, 3.3242574335521193};
  constexpr double kWeights[] = {0.40882846955602925, 0.08861574604191452, 0.002555784402056247};
  const double radial = std::sqrt(x.variance * square(x.mean) + y.variance * square(y.mean));
  if (!(radial > 1e-100) || std::max(x.variance, y.variance) > 0.06) return std::nullopt;
  const double across[] = {x.variance * x.mean / radial, y.variance * y.mean / radial};
  const double turn = std::sqrt(x.variance) * std::sqrt(y.variance) / radial;
  const double along[] = {-turn * y.mean, turn * x.mean};
  const double pace = dot(across, across, 2);
  // Where the line through node t enters and leaves the ball; NaN if it misses.
  const auto crossings = [&](double t) {
    const double point[] = {x.mean + t * along[0], y.mean + t * along[1]};
    const double lead = dot(point, across, 2);
    const double root = std::sqrt(square(lead) + pace * (1 - dot(point, point, 2)));
    return std::pair((-lead - root) / pace, (-lead + root) / pace);
  };
  const double middle = crossings(0).second;
  for (double t : {-4.2, 4.2}) {
    if (!(std::abs(crossings(t).second - middle) < 2.2)) return std::nullopt;
  }
  double total = 0;
  for (std::size_t i = 0; i < std::size(kNodes); ++i) {
    for (double t : {-kNodes[i], kNodes[i]}) {
      const auto [enters, leaves] = crossings(t);
      total += kWeights[i] * (normal_cdf(leaves) - (enters > -6 ? normal_cdf(enters) : 0));
    }
  }
  return total;
}

// Midpoints of equal steps round a quarter circle, as (sine, cosine), for each number of steps.
const auto kQuarterCircles = [] {
  std::array<std::vector<std::pair<double, double>>, 40> circles;
  for (std::size_t steps = 1; steps < circles.size(); ++steps) {
    for (std::size_t i = 0; i < steps; ++i) {
      const double angle = (i + 0.5) * std::numbers::pi / 2 / steps;
      circles[steps].emplace_back(std::sin(angle), std::cos(angle));
    }
  }
  return circles;
}();

// Sums the disc's chords at equal angles. The integrand is periodic, so steps a little finer than
// the smaller error are enough. Gives nothing where that takes too many.
std::optional<double> by_chords(Axis x, Axis y) {
  const double wanted = 2.5 + 1.3 / std::sqrt(std::min(x.variance, y.variance));
  if (!(wanted < kQuarterCircles.size())) return std::nullopt;
  const auto& circle = kQuarterCircles[static_cast<std::size_t>(wanted)];
  const double decay = -0.5 / x.variance, per_y = 1 / std::sqrt(y.variance);
  double total = 0;
  for (const auto& [offset, half] : circle) {
    const double near = (half - std::abs(y.mean)) * per_y, far = near - 2 * half * per_y;
    total +=
        half * (normal_cdf(near) - (far > -6 ? normal_cdf(far) : 0)) *
        (std::exp(decay * square(offset - x.mean)) + std::exp(decay * square(offset + x.mean)));
  }
  return total * std::sqrt(std::numbers::pi / 8 / x.variance) / circle.size();
}

// The logarithm of e^s L(s) / s, where L is the Laplace transform of the squared length.
class Exponent {
 public:
  explicit Exponent(std::span<const Axis> axes) : axes_(axes) {
    for (const Axis& axis : axes) slack_ -= is_near(axis) ? square(axis.mean) : 0;
  }

  // For s in the upper half plane.
  Complex at(Complex s) const {
    Complex total = slack_ * s, product = s;
    const auto log_of = [](Complex z) { return Complex(std::log(std::norm(z)) / 2, std::arg(z)); };
    const auto take = [&](Complex factor) {
      // One logarithm serves many factors, until their angles or sizes add up to too much.
      const Complex next = product * factor;
      const bool full = next.imag() < 0 || std::abs(next.real()) + next.imag() > 1e100;
      if (full) total -= log_of(product) / 2.0;
      product = full ? factor : next;
    };
    take(s);
    for (const Axis& axis : axes_) {
      const Complex scaled = 2 * axis.variance * s, factor = 1.0 + scaled;
      total += square(axis.mean) / std::norm(factor) * std::conj(factor) * s *
               (is_near(axis) ? scaled : -1.0);
      take(factor);
    }
    return total - log_of(product) / 2.0;
  }

  // The minimum on the positive axis, and the second derivative there. The slope is concave, so
  // Newton's method climbs to it from the left.
  std::pair<double, double> saddle() const {
    double s = 1, curvature = 1;
    for (int step = 0; step < 200 && s < 1e40; ++step) {
      double slope = slack_ - 1 / s;
      curvature = 1 / square(s);
      for (const Axis& axis : axes_) {
        const double scaled = 2 * axis.variance * s, inverse = 1 / (1 + scaled);
        const double pull = square(axis.mean * inverse), spread = axis.variance * inverse;
        slope += pull * (is_near(axis) ? scaled * (2 + scaled) : -1) - spread;
        curvature += spread * (2 * spread + 4 * pull);
      }
      if (square(slope) < 1e-4 * curvature) break;
      s -= slope / curvature;
    }
    return {s, curvature};
  }

 private:
  // The linear part of such an axis is kept in `slack_`, where it cancels without loss.
  static bool is_near(const Axis& axis) { return std::abs(axis.mean) < 2; }

  std::span<const Axis> axes_;
  double slack_ = 1;
};

constexpr double kStep = 0.17;

// The hyperbola's points and tangents. It leans π/8 to the left, midway through the sector in
// which the integrand stays below its value at the saddle.
const auto kContour = [] {
  const double lean = std::sin(std::numbers::pi / 8), rise = std::cos(std::numbers::pi / 8);
  std::array<std::pair<Complex, Complex>, 48> nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const double u = (i + 0.5) * kStep;
    nodes[i] = {{lean * (1 - std::cosh(u)), rise * std::sinh(u)},
                {-lean * std::sinh(u), rise * std::cosh(u)}};
  }
  return nodes;
}();

double by_inversion(std::span<const Axis> axes) {
  const Exponent exponent(axes);
  const auto [saddle, curvature] = exponent.saddle();
  const double width = 1.5 / std::sqrt(curvature);
  // A small probability needs fewer digits: the saddle alone gives one, and a third of the nodes
  // two.
  const double rough =
      std::exp(exponent.at(saddle).real()) / std::sqrt(2 * std::numbers::pi * curvature);
  if (!(rough > 1e-5)) return rough;
  const std::size_t stride = rough < 2e-4 ? 3 : 1;
  double total = 0;
  for (std::size_t i = stride / 2; i < kContour.size(); i += stride) {
    const auto& [point, tangent] = kContour[i];
    const Complex term = std::exp(exponent.at(saddle + width * point)) * tangent * width;
    total += term.imag();
    if (!(std::norm(term) > 1e-11)) break;
  }
  return total * stride * kStep / std::numbers::pi;
}

}  // namespace

double gaussian_ball_probability(std::span<const Axis> axes) {
  auto quick = axes.size() == 2 ? along_edge(axes[0], axes[1]) : std::nullopt;
  if (axes.size() == 2 && !quick) quick = by_chords(axes[0], axes[1]);
  const double found = quick ? *quick : by_inversion(axes);
  return found > 0 ? std::min(found, 1.0) : 0;
}

}  // namespace outskirts::uncertain
