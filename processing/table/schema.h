// Format-neutral schemas, features and the sink interface.
#pragma once

#include <QByteArray>
#include <QString>
#include <QStringList>
#include <QVarLengthArray>
#include <QVariant>
#include <QVector>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "processing/crs/crs.h"
#include "processing/parameters/parameter_types.h"

namespace wayfield {

/// Attribute values. Implicitly shared, so a copy is cheap.
using Attributes = QVector<QVariant>;

struct FieldDefinition {
  QString name;
  QMetaType::Type type;
  int length = 0;
  int precision = 0;
  QMetaType::Type element_type = QMetaType::UnknownType;  ///< Of a list.
  QString alias = {};
  QString comment = {};
};

inline FieldDefinition make_real_field(const QString& name) { return {name, QMetaType::Double}; }
inline FieldDefinition make_text_field(const QString& name) { return {name, QMetaType::QString}; }

/// The attributes and geometry type of an output layer.
struct Schema {
  std::vector<FieldDefinition> fields;              ///< Defined by the algorithm.
  std::vector<FieldDefinition> source_fields = {};  ///< Copied from an input layer.
  int serial_field_index = -1;  ///< Index in `fields` of a 1-based feature counter, or -1.
  bool has_z = false;
  std::optional<std::uint32_t> geometry_type = {};  ///< ISO WKB code, for GeometryKind::any.
  std::optional<Crs> crs = {};                      ///< Overrides the CRS of the run.
};

struct OutputFeature {
  QByteArray wkb;                       ///< Empty for a feature without geometry.
  QVarLengthArray<QVariant, 6> values;  ///< Parallel to Schema::fields.
  Attributes source_values = {};        ///< Parallel to Schema::source_fields.

  /// `field_index` counts through `values` and then `source_values`.
  [[nodiscard]] const QVariant& get_value(int field_index) const {
    return field_index < values.size() ? values[field_index]
                                       : source_values[field_index - values.size()];
  }
};

/// Writes the features of one output layer. Not thread-safe. Throws Error on any failure.
class FeatureSink {
 public:
  virtual ~FeatureSink() = default;
  virtual void write_feature(const OutputFeature& feature) = 0;

  /// Flushes the layer. Call once, after the last feature.
  virtual void finish() = 0;
};

/// The layer that a FeatureSink creates.
struct LayerDefinition {
  QString name;
  GeometryKind geometry;
  std::uint32_t geometry_type;  ///< ISO WKB code.
  Crs crs;
  std::vector<FieldDefinition> fields;
  /// Called with a warning and the count of values that the sink altered to fit the format.
  std::function<void(const QString&, qint64)> report_altered;
  /// The number of leading `fields` that the algorithm defines. The others are copied from an
  /// input.
  int algorithm_field_count = 0;
};

/// The restrictions of a file format on field names.
struct FieldNameRules {
  int max_bytes = std::numeric_limits<int>::max();  ///< In UTF-8.
  QStringList reserved_names = {};                  ///< In lower case.
  QString invalid_pattern = {};  ///< A regular expression. Each match is replaced with "_".
};

/// Returns `schema.fields` followed by `schema.source_fields`, with names that satisfy `rules` and
/// differ, ignoring case, from each other and from a GeoPackage's `fid` and `geom`. A duplicate
/// name gets the suffix _2, _3 and so on, and a duplicate alias gets (2), (3) and so on.
[[nodiscard]] std::vector<FieldDefinition> make_unique_field_names(const Schema& schema,
                                                                   const FieldNameRules& rules);

/// True for a list or a map. QGIS reads a JSON field as a map, whatever its values are.
[[nodiscard]] bool is_json_type(QMetaType::Type type);

/// True for a string that a spreadsheet would evaluate as a formula (CSV injection), unless it is
/// escaped with a leading apostrophe.
[[nodiscard]] bool is_spreadsheet_formula(const QVariant& value);

/// Formats the warning that `escaped_count` values of the point file `output_name` were escaped.
[[nodiscard]] QString format_csv_escape_warning(qint64 escaped_count, const QString& output_name);

/// Serializes `value` as compact JSON, with every digit of a 64-bit integer.
[[nodiscard]] QString to_json(const QVariant& value);

/// Converts a list or map to JSON, binary data to hexadecimal, and any other value with
/// QVariant::toString().
[[nodiscard]] QString to_text(const QVariant& value);

}  // namespace wayfield
