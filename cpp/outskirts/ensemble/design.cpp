#include "outskirts/ensemble/design.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::ensemble {

const char* name_of(MemberKind kind) {
  switch (kind) {
    case MemberKind::kSmallTrees:
      return "small_trees";
    case MemberKind::kDeepTrees:
      return "deep_trees";
    case MemberKind::kClearedTrees:
      return "cleared_trees";
    case MemberKind::kBoostedTrees:
      return "boosted_trees";
    case MemberKind::kSvdd:
      return "svdd";
    case MemberKind::kNearness:
      return "nearness";
    case MemberKind::kDiscriminant:
      return "discriminant";
    case MemberKind::kRelevantDistance:
      return "relevant_distance";
    case MemberKind::kIsolation:
      return "isolation";
    case MemberKind::kDistance:
      return "distance";
    case MemberKind::kLocalDistance:
      return "local_distance";
    case MemberKind::kNeighbours:
      return "neighbours";
    case MemberKind::kMixture:
      return "mixture";
    case MemberKind::kChecks:
      return "checks";
    case MemberKind::kContext:
      return "context";
  }
  throw InvalidInput("The detector has a member of an unknown kind.");
}

std::uint64_t seed_for(MemberKind kind, std::uint64_t seed, std::size_t fold) {
  return Random(seed + fold, static_cast<std::uint64_t>(kind)).bits();
}

}  // namespace outskirts::ensemble
