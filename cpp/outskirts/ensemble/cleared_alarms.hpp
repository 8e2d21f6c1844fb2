// Unusual rows that someone has called normal. They vouch for rows like them, flags or no flags.
#pragma once

#include <optional>

#include "outskirts/ensemble/pool.hpp"
#include "outskirts/ensemble/views.hpp"

namespace outskirts::ensemble {

class ClearedAlarms {
 public:
  // The training scores are the pool's out-of-sample `surprises`, as lowered by rows of other
  // groups. Nothing, if no cleared row is surprising.
  static std::optional<Fitted<ClearedAlarms>> fit(const Views& views, const Pool& pool,
                                                  Values surprises, const EnsembleOptions& options,
                                                  Context& context);

  void lower(const Views& views, Values& surprises, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("cleared", cleared_)("bulk", bulk_)("needed", needed_)("farthest", farthest_);
    archive("like_share", like_share_)("kept_surprise", kept_surprise_);
  }
  void restore() const;

 private:
  // `rows` are compressed.
  Values lowered(GridView rows, Values surprises, ValueSpan to_bulk,
                 const neighbors::Exclusion& exclusion, Context& context) const;

  neighbors::RowSamples cleared_;
  neighbors::SampledDistance bulk_;
  std::size_t needed_ = 1;
  double farthest_ = 0, like_share_ = 0, kept_surprise_ = 0;
};

}  // namespace outskirts::ensemble
