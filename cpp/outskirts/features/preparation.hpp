// What happens to rows before a model sees them: encoding, then scaling, each optional.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/features/column_encoder.hpp"
#include "outskirts/features/column_scaler.hpp"

namespace outskirts::features {

struct PreparationOptions {
  bool standardise = true;
  bool clips = false;  // whether clip() will be needed
  // Takes missing cells and expands categories. Otherwise category codes pass through.
  bool encode = false;
  Indices categorical;
  bool passes_missing = false;  // to a model that takes rows as they are given
};

class Preparation {
 public:
  Preparation() = default;
  Preparation(RowsView rows, ValueSpan weights, const PreparationOptions& options,
              Context& context);

  std::size_t columns() const { return columns_; }
  bool encodes() const { return encoder_.columns() > 0; }
  bool takes_missing() const { return encodes() || passes_missing_; }
  bool changes_rows() const { return encodes() || standardises_; }
  // For each output column, the input column that it comes from.
  Indices sources() const { return encodes() ? encoder_.sources() : all_indices(columns_); }
  const Indices& derived() const { return encoder_.derived(); }
  const ColumnScaler& scaler() const { return scaler_; }

  // Refuses rows of the wrong width, and cells that are not finite and cannot be filled.
  void check(RowsView rows) const;
  Matrix transform(RowsView rows) const;
  // The same into columns, if it encodes.
  void transform(RowsView rows, GridSpan prepared) const;
  // Prepares and scores the rows in chunks, so that memory stays bounded.
  Values score(const Scorer& model, RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("columns", columns_)("standardises", standardises_)("passes_missing", passes_missing_);
    archive("encoder", encoder_)("scaler", scaler_);
  }
  void restore() const;

 private:
  std::size_t columns_ = 0;
  bool standardises_ = false, passes_missing_ = false;
  ColumnEncoder encoder_;
  ColumnScaler scaler_;
};

}  // namespace outskirts::features
