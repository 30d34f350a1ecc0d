// Serializes points as PNEZD: point number, northing, easting, elevation and description.
#pragma once

#include <QByteArray>
#include <QString>
#include <optional>
#include <span>

#include "processing/formats/cancellation_check.h"

namespace wayfield {

struct PnezdPoint {
  double northing;
  double easting;
  std::optional<double> elevation;
  QString description;
  QString name = {};  ///< If empty, the position of the point in the file, from 1.
};

struct PnezdDocument {
  QByteArray content;
  /// The number of names and descriptions that got a leading apostrophe, because a spreadsheet
  /// would evaluate them as formulas, or in which a control character became a space.
  qint64 escaped_count = 0;
};

/// Returns UTF-8 CSV without a header, with one line for each point.
[[nodiscard]] PnezdDocument serialize_pnezd(std::span<const PnezdPoint> points,
                                            const CancellationCheck& check_cancellation);

}  // namespace wayfield
