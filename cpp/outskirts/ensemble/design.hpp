// What a member is before it is fitted. Saved models hold these enumerators' numbers, so new ones
// go last.
#pragma once

#include <cstddef>
#include <cstdint>

namespace outskirts::ensemble {

enum class MemberKind {
  kSmallTrees,
  kDeepTrees,
  kClearedTrees,
  kBoostedTrees,
  kSvdd,
  kNearness,
  kDiscriminant,
  kRelevantDistance,
  kIsolation,
  kDistance,
  kLocalDistance,
  kNeighbours,
  kMixture,
  kChecks,
  kContext,
};

const char* name_of(MemberKind kind);
// Each member draws its own random numbers, so leaving one out changes no other.
std::uint64_t seed_for(MemberKind kind, std::uint64_t seed, std::size_t fold = 0);

// The form of a row that a member looks at.
enum class View {
  kGiven,       // blanks and category codes as they came
  kCompressed,  // encoded and standardised, with heavy tails drawn in
  kRanks,       // spaced as the values of a normal distribution are
  kWhitened,    // the compressed columns, with their correlations undone
  kCompressedAndRanks,
  kRanksAndWhitened,  // with which trees can also cut across correlations
};

// How a member's scores are bent before they are averaged with others.
enum class Shape {
  kStraight,
  kDistance,  // turns logarithmic, so that one long distance does not outvote the rest
  kHinge,     // levels off below the mean, where a margin keeps falling but means nothing
};

struct Design {
  MemberKind kind;
  View view;
  Shape shape = Shape::kStraight;
};

}  // namespace outskirts::ensemble
