// The forms of a row that the members look at. No label has a say in them.
#pragma once

#include "outskirts/base/polyline.hpp"
#include "outskirts/ensemble/options.hpp"
#include "outskirts/features/preparation.hpp"

namespace outskirts::ensemble {

class Views {
 public:
  std::size_t rows() const { return given_.rows; }
  GridView in_place(View view) const;
  Matrix of(View view) const { return of(view, all_indices(rows())); }
  Matrix of(View view, IndexSpan picks) const { return gather_rows(in_place(view), picks); }

 private:
  friend class Viewer;

  Matrix given_;
  ColumnMatrix joined_;  // compressed, ranks and whitened, side by side
};

class Viewer {
 public:
  Viewer() = default;
  Viewer(RowsView sample, const Indices& categorical, bool scale, const ViewOptions& options,
         Context& context);

  std::size_t columns() const { return preparation_.columns(); }
  // For each column of a view, the given column that it comes from.
  Indices sources() const { return preparation_.sources(); }
  Views look_at(Matrix given, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("preparation", preparation_)("columns", columns_)("whitening", whitening_);
  }
  void restore() const;

 private:
  // From one encoded column to its compressed cell and its rank.
  struct Column {
    bool draws_in = false;
    double origin = 0, before = 1, after = 1;  // factors on either side of the drawing in
    std::vector<Polyline> ranks;               // none for a category's columns

    void compress(std::span<double> cells) const;

    template <class Archive>
    void fields(Archive& archive) {
      archive("draws_in", draws_in)("origin", origin)("before", before)("after", after);
      archive("ranks", ranks);
    }
  };

  static Column numeric_column(Values cells, bool scale, const ViewOptions& options);

  features::Preparation preparation_;
  std::vector<Column> columns_;
  features::Whitening whitening_;
};

}  // namespace outskirts::ensemble
