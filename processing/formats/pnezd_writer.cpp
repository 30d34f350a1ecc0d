#include "processing/formats/pnezd_writer.h"

#include <cpl_string.h>

#include <QByteArrayList>
#include <cstddef>
#include <memory>

#include "processing/formats/control_characters.h"
#include "processing/table/schema.h"

namespace wayfield {

PnezdDocument serialize_pnezd(std::span<const PnezdPoint> points,
                              const CancellationCheck& check_cancellation) {
  const auto format_coordinate = [](double value) { return QByteArray::number(value, 'f', 4); };
  PnezdDocument document;
  const auto format_text = [&](const QString& text) {
    QString field = replace_control_characters(text);
    if (is_spreadsheet_formula(field)) field.prepend('\'');
    if (field != text) ++document.escaped_count;
    const std::unique_ptr<char, void (*)(void*)> quoted_field(
        CPLEscapeString(field.toUtf8(), -1, CPLES_CSV), VSIFree);
    return QByteArray(quoted_field.get());
  };
  for (std::size_t index = 0; index < points.size(); ++index) {
    check_cancellation();
    const PnezdPoint& point = points[index];
    const QByteArrayList fields{
        point.name.isEmpty() ? QByteArray::number(qulonglong{index} + 1) : format_text(point.name),
        format_coordinate(point.northing), format_coordinate(point.easting),
        point.elevation ? format_coordinate(*point.elevation) : QByteArray(),
        format_text(point.description)};
    document.content += fields.join(',') + "\r\n";
  }
  return document;
}

}  // namespace wayfield
