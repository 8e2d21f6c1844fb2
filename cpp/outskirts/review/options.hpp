// Every choice that the review's picker makes. docs/methods/review.md explains the whole.
#pragma once

#include "outskirts/forest/isolation_forest.hpp"
#include "outskirts/neighbors/sampled_distance.hpp"

namespace outskirts::review {

struct SketchOptions {
  // The views and the bins come from a sample of this many cells, within these numbers of rows.
  std::size_t sample_cells = 1 << 20, least_sample_rows = 2048, most_sample_rows = 16'384;
  // A row's remoteness is its distance to its nearest few in a sample. A wide table has a smaller
  // one, so that it holds this many cells.
  neighbors::SampledDistanceOptions neighbours{.most_rows = 4096, .nearest = 5};
  std::size_t neighbour_cells = 1 << 16, least_neighbours = 512;
  forest::IsolationOptions isolation{.judges_range = false};
  // A large table's surprises are scaled down to end here, or verdicts could not outweigh them.
  double most_surprise = 9.2;
};

struct VoteOptions {
  std::size_t trees = 96;
  // So many votes in all pick the shortlist, from at least this many trees.
  std::size_t rough_votes = 2'000'000, least_trees = 24;
  double column_share = 0.6;  // tried at each split
  // Of each verdict, for one tree.
  std::size_t most_verdicts = 160;
  // Nearly all rows are normal, so each tree takes a few at random as lightly cleared.
  std::size_t random_rows = 48;
  double random_weight = 0.3;
  // A node starts from its parent's share of finds, worth this many rows. So a lone verdict, which
  // may be a slip, makes no pure leaf.
  double parent_weight = 1, root_share = 0.05;
  double least_vote = 0.02;  // added before the logarithm
};

struct LikenessOptions {
  // Two rows are near if few of the table's rows lie nearer. That share is taken from a sample,
  // and this is added to it.
  std::size_t reference_rows = 2048;
  double least_share = 0.0005;
  // Likeness is 1 at this share, and falls with it to this power.
  double unit_share = 0.01, power = 0.7;
  // Rows are also alike if the same cells are extreme: beyond this many deviations. Such a profile
  // counts this much, times the cosine to the fourth power.
  double extreme_from = 2, profile_weight = 3;
  // The latest of each verdict count: this many cells' worth, within these numbers.
  std::size_t verdict_cells = 1 << 15, least_verdicts = 128, most_verdicts = 512;
};

// Verdicts on other rows of the same card, shop or machine.
struct KinOptions {
  // One counts half as much this many of the entity's rows away in time, and not at all past the
  // reach.
  double half_gap = 4;
  std::size_t reach = 64;
  double prior_rows = 0.5;  // of an entity, that are taken as normal
  // How often a find is expected to have others beside it, and the verdicts that this is worth.
  double prior_trust = 0.5, trust_rows = 1;
};

// A row's worth is the weighted sum of these.
struct Weights {
  double score;         // the surprise of the detector's score
  double remoteness;    // that of its distance to its neighbours
  double isolation;     // that of its isolation, which also sees a dense group apart from the rest
  double votes;         // log of the trees' votes
  double finds_around;  // log of the share of finds among the verdicts, weighted by likeness
  double sameness;      // less log(1 + its likeness to the rows picked before it in the batch)
  double audit = 0;     // the log odds that the label audit gives it
};

// The log odds of a find, from a row's votes and the log odds of the recent verdicts. Before any
// verdict, the chance is the audit's.
struct ChanceOptions {
  double base = -2.1, votes = 4, recent_finds = 0.2;
};

struct PickerOptions {
  std::uint64_t seed = 0;
  SketchOptions sketch;
  VoteOptions votes;
  LikenessOptions likeness;
  KinOptions kin;
  ChanceOptions chance;

  // The weights go from the first to the second as far as the finds are like one another, which
  // slips are not, and to the third as finds dry up.
  Weights searching{0.4, 0.45, 0.3, 1.7, 0.5, 1.5};
  Weights following{0.4, 0.3, 0.3, 12, 2.4, 1.5};
  Weights exploring{0.2, 0.75, 0.3, 1.2, 2.4, 1.5};
  // Without labels, the first looks go to what the scan ranks highest, one of each kind. That fades
  // over about this many verdicts.
  Weights opening{2.5, 0.2, 0.2, 1.7, 2, 8};
  double opening_verdicts = 2.5;
  // Where labels have taught the detector, its score and the audit's log odds gain up to these
  // weights, or half of them with this few flags.
  double taught_score = 1, taught_audit = 1.5, taught_flags = 5;
  // Labels count as verdicts too, but only this many of each, so that they do not drown new ones.
  std::size_t most_labels = 64;
  double kin_weight = 7;
  double much_alike = 1;      // only verdicts on rows so like its own move the doubt in a label
  double usual_share = 0.03;  // of finds, around a row that is like no verdict

  // The recent share of finds starts here, and follows about this many verdicts. Finds have dried
  // up as far as this many misses in a row are to be expected.
  double first_share = 0.3, recent_verdicts = 7, dry_run = 7;

  // The surprises and the votes judge every row, and the rest judge a shortlist: the best rows, and
  // the best of ever thinner samples, so that one large clump cannot fill it.
  std::size_t best_rows = 1024, thinned_rows = 256, thinning = 8, samples = 3;
  std::size_t most_varied = 256;  // later rows of a batch go by their worth alone
};

}  // namespace outskirts::review
