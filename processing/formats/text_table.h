// A table of text cells in memory, and the lookup of its columns and declarations.
#pragma once

#include <QStringList>
#include <optional>
#include <vector>

#include "processing/formats/table_reader.h"

namespace wayfield {

/// The column index of a column that does not exist.
inline constexpr int kNoColumn = -1;

/// Returns `column_name` in lowercase, without punctuation or a unit suffix.
[[nodiscard]] QString normalize_header(const QString& column_name);

/// Looks up `name` case-insensitively. Returns kNoColumn if there is no such column.
[[nodiscard]] int find_column_by_name(const QStringList& column_names, const QString& name);

/// Returns the first column whose normalize_header() matches the whole of `pattern`, or kNoColumn.
[[nodiscard]] int find_column_by_pattern(const QStringList& column_names, const QString& pattern);

/// Like find_column_by_name(), but throws an Error that names the parameter that gave `name`, the
/// input, and all columns.
[[nodiscard]] int get_column_index(const QStringList& column_names, const QString& name,
                                   const char* parameter_name, const QString& input_name);

/// Returns the meters per unit that the name of a column, or the row of units, declares.
[[nodiscard]] std::optional<double> find_column_unit(const TableLayout& layout, int column_index);

/// Returns the distinct CRS definitions or names of metadata lines such as "#CRS: EPSG:25832".
[[nodiscard]] QStringList find_declared_crs_names(const TableLayout& layout);

/// Returns the meters per unit of each metadata line such as "Units: US survey feet".
[[nodiscard]] std::vector<double> find_declared_units(const TableLayout& layout);

struct TextTable : TableLayout {
  QString parameter_name;
  std::vector<TableRow> rows;  ///< Each has one cell for each column.

  [[nodiscard]] int get_column_index(const QString& name, const char* field_parameter_name) const {
    return wayfield::get_column_index(column_names, name, field_parameter_name, parameter_name);
  }
};

/// Reads all rows with a TableReader. Throws Error if there are more than a million.
[[nodiscard]] TextTable read_text_table(const TextInput& input, const TableOptions& options);

}  // namespace wayfield
