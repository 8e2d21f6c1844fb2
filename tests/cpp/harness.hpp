// TEST(name) { CHECK(condition); }. A failed check ends its test, and the others still run.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>

#include "outskirts/base/random.hpp"

#define TEST(name)                                        \
  static void name();                                     \
  static const outskirts::Test name##_entry(#name, name); \
  static void name()

#define CHECK(...) outskirts::check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace outskirts {

struct Test {
  Test(const char* name, void (*body)());
};

void check(bool holds, const char* text, const char* file, int line);

template <class Error, class Work>
bool throws(Work work) {
  try {
    work();
  } catch (const Error&) {
    return true;
  }
  return false;
}

inline bool close(double found, double expected, double tolerance = 1e-10) {
  return std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
}

inline Matrix normal_rows(std::size_t count, std::size_t columns, std::uint64_t seed = 0) {
  Random random(seed);
  Matrix rows(count, columns);
  for (double& cell : rows.cells) cell = random.normal();
  return rows;
}

// Its first `outliers` rows are moved far along column 0.
inline Matrix rows_with_outliers(std::size_t count, std::size_t columns, std::size_t outliers,
                                 std::uint64_t seed = 0) {
  Matrix rows = normal_rows(count, columns, seed);
  for (std::size_t row = 0; row < outliers; ++row) rows[row][0] += 7;
  return rows;
}

// The chance that one of the first `outliers` scores is above one of the rest.
inline double auc(const Values& scores, std::size_t outliers) {
  double wins = 0;
  for (std::size_t i = 0; i < outliers; ++i) {
    for (std::size_t j = outliers; j < scores.size(); ++j) wins += scores[i] > scores[j];
  }
  return wins / outliers / (scores.size() - outliers);
}

}  // namespace outskirts
