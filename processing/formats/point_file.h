// Parses point files: delimited text with one point per row, such as CSV, PNEZD and PENZD.
#pragma once

#include <QStringList>
#include <QVariant>
#include <cstddef>
#include <expected>
#include <optional>
#include <vector>

#include "core/geometry/box.h"
#include "processing/formats/column_mapping.h"
#include "processing/formats/quantity_parser.h"
#include "processing/table/schema.h"

namespace wayfield {

struct PointFileOptions {
  ColumnOptions columns = {};
  std::optional<QChar> decimal_separator = {};  ///< DECIMAL. Detected if absent.
};

struct RowCoordinates {
  core::Point point;                           ///< (easting, northing), as parsed.
  std::optional<double> meters_per_unit = {};  ///< Set if the cells have a unit.
  std::optional<Length> z = {};                ///< With the unit of its cell or its column.
};

/// The properties of all valid rows of a point file.
struct PointFileSummary {
  TableLayout layout;
  QChar decimal_separator;
  std::vector<FieldDefinition> fields;  ///< One for each column of `layout`.
  std::size_t row_count = 0;            ///< Includes invalid rows.
  core::Box extent;
  bool has_z = false;  ///< True if every valid row has an elevation.
  bool is_in_degrees = false;
  std::optional<double> meters_per_unit;  ///< The horizontal unit that the file declares.
  bool has_z_in_feet = false;
  QStringList crs_names;  ///< The first distinct CRS names or definitions that the file declares.
  QStringList info_messages;
  QStringList warning_messages;
};

/// A point file that is read in passes, so that memory use does not depend on its size.
class PointFile {
 public:
  /// Scans the file. Throws Error if the columns or the decimal separator are ambiguous, if
  /// declared units conflict, if latitudes are out of range, or if no row is valid.
  PointFile(TextInput input, PointFileOptions options);

  [[nodiscard]] const PointFileSummary& summary() const { return summary_; }

  /// Returns a reader at the first row, and invalidates any earlier one.
  [[nodiscard]] TableReader create_reader() const { return {input_, table_options_}; }

  /// Returns the coordinates of `row`, or the reason why it is invalid. Thread-safe.
  [[nodiscard]] std::expected<RowCoordinates, QString> parse_row(const TableRow& row) const;

  /// Converts a cell to the type of its field. Returns a null QVariant for an empty cell, and for a
  /// null token in a numeric field. Thread-safe.
  [[nodiscard]] QVariant parse_field_value(const TableRow& row, int column_index) const;

 private:
  struct HeaderMapping : ColumnMapping {
    std::optional<double> meters_per_z_unit;
  };

  void detect_format();
  void scan_rows();
  void map_new_headers(const TableLayout& layout);
  void declare_unit(std::optional<double> meters_per_unit);
  [[nodiscard]] std::expected<Length, QString> parse_coordinate(const TableRow& row,
                                                                GeographicAxis axis) const;

  TextInput input_;
  PointFileOptions options_;
  TableOptions table_options_;
  std::vector<int> value_counts_;        ///< The non-empty cells of each column, in a sample.
  std::vector<HeaderMapping> mappings_;  ///< Parallel to TableLayout::headers.
  PointFileSummary summary_;
};

}  // namespace wayfield
