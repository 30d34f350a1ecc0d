// Parses the calls of a metes-and-bounds description: a direction and a distance for each side.
#pragma once

#include <QStringList>
#include <optional>
#include <vector>

#include "processing/formats/quantity_parser.h"
#include "processing/formats/table_reader.h"

namespace wayfield {

struct DeedOptions {
  std::optional<QChar> decimal_separator = {};   ///< DECIMAL. Detected if absent.
  std::optional<AngleFormat> angle_format = {};  ///< ANGLE_FORMAT. From the header if absent.
  QString parcel_field = {};                     ///< PARCEL_FIELD.
};

struct DeedCall {
  int line_number;
  QString parcel_id;  ///< Empty without DeedOptions::parcel_field.
  double azimuth_degrees;
  /// If no angle format is given or declared: the azimuth if the direction is read as DD.MMSS.
  /// Absent if the direction cannot be in that format.
  std::optional<double> packed_dms_azimuth_degrees;
  Length
      distance;  ///< Positive. With the unit of its cell, or else the unit that the file declares.
};

struct Deed {
  std::vector<DeedCall> calls;  ///< Never empty.
  std::vector<SkippedLines> skipped_lines;
};

/// Reads a table with a direction and a distance column, a list of one quadrant bearing and its
/// distance per line, or prose in which "thence" introduces each call.
///
/// Returns nullopt if the text is none of these, or is a table that also has coordinates. Throws an
/// Error that names the line for an invalid call, and for a curve.
[[nodiscard]] std::optional<Deed> read_deed(const TextInput& input, const DeedOptions& options);

}  // namespace wayfield
