// Maps the columns of a point file to coordinate axes. The axis order is never guessed.
#pragma once

#include <QStringList>
#include <optional>
#include <span>

#include "processing/crs/crs.h"
#include "processing/formats/text_table.h"

namespace wayfield {

/// An empty string means that the parameter is not set.
struct ColumnOptions {
  QString column_codes = {};            ///< COLUMNS, such as PNEZD.
  QString east_field = {};              ///< EAST_FIELD.
  QString north_field = {};             ///< NORTH_FIELD.
  QString z_field = {};                 ///< Z_FIELD.
  std::optional<Crs> assumed_crs = {};  ///< ASSUME_CRS.
};

/// Indices into TableLayout::column_names, for the rows below one header.
struct ColumnMapping {
  int east_index = kNoColumn;
  int north_index = kNoColumn;
  int z_index = kNoColumn;
  int east_hemisphere_index = kNoColumn;   ///< A column of the letters E and W.
  int north_hemisphere_index = kNoColumn;  ///< A column of the letters N and S.
  int crs_index = kNoColumn;               ///< A column with the name or code of the CRS.
  bool is_in_degrees = false;
};

/// Returns true if `names` include an easting and a northing, in any recognized naming.
[[nodiscard]] bool has_coordinate_columns(const QStringList& names);

/// Returns the options with which a TableReader finds the tables of points. Throws Error if
/// `options` are invalid or conflict.
[[nodiscard]] TableOptions make_point_table_options(const ColumnOptions& options);

/// Resolves the mapping from `options`, or else from the names of `header`. Of several candidate
/// columns it prefers those with more values, according to `value_counts` by column index. Throws
/// Error if `options` conflict with the header, or the axes are not determined.
[[nodiscard]] ColumnMapping resolve_column_mapping(const TableHeader& header,
                                                   const ColumnOptions& options,
                                                   std::span<const int> value_counts);

}  // namespace wayfield
