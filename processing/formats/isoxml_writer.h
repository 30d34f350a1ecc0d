// Serializes fields and guidance lines as ISO 11783-10 task data, version 4.3.
#pragma once

#include <QIODevice>
#include <QString>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/polygon.h"
#include "processing/formats/cancellation_check.h"

namespace wayfield {

/// The maximum number of characters of a name.
inline constexpr int kMaxIsoXmlNameLength = 32;

struct IsoXmlGuidanceLine {
  QString name;
  core::Polyline line;  ///< An AB line if it has two vertices, and otherwise a curve.
  bool is_propagated;   ///< If true, the terminal extends it and repeats it to both sides.
};

/// Positions are (longitude, latitude) on WGS 84.
struct IsoXmlField {
  QString name;
  core::MultiPolygon boundary = {};
  double area_m2 = 0;
  std::optional<double> swath_width_m = {};
  std::vector<IsoXmlGuidanceLine> guidance_lines = {};
};

/// Writes a UTF-8 document with a partfield and a planned task for each of `fields`.
void write_isoxml(std::span<const IsoXmlField> fields, QIODevice& device,
                  const CancellationCheck& check_cancellation);

}  // namespace wayfield
