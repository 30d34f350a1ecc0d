#include "processing/formats/column_mapping.h"

#include <QRegularExpression>
#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "processing/support/messages.h"

namespace wayfield {
namespace {

enum class AxisNaming { easting_northing, x_y, longitude_latitude };

/// Regular expressions that match a whole normalized column name.
struct AxisPatterns {
  const char* east_pattern;
  const char* north_pattern;
  AxisNaming naming;
};

constexpr const char* kLongitudePattern =
    "(gps|wgs84|decimal)?(longitude|longitud|long?|lng)(wgs84)?";
constexpr const char* kLatitudePattern = "(gps|wgs84|decimal)?(latitude|latitud|lat)(wgs84)?";

/// In order of precedence.
constexpr std::array kAxisPatterns{
    AxisPatterns{"eastings?[xy]?|east|rechtswert|ostwert|rechts|ost|este?",
                 "northings?[xy]?|north|hochwert|nordwert|hoch|nord|norte",
                 AxisNaming::easting_northing},
    AxisPatterns{"(point|coord)?x(coord|coordinate)?", "(point|coord)?y(coord|coordinate)?",
                 AxisNaming::x_y},
    AxisPatterns{"e", "n", AxisNaming::easting_northing},
    AxisPatterns{"(grid|utm)(easting|east|e)", "(grid|utm)(northing|north|n)",
                 AxisNaming::easting_northing},
    AxisPatterns{"local(easting|east|e)", "local(northing|north|n)", AxisNaming::easting_northing},
    AxisPatterns{kLongitudePattern, kLatitudePattern, AxisNaming::longitude_latitude}};

/// In order of precedence. An ellipsoidal height is the last resort.
constexpr std::array kElevationPatterns{
    "(point|coord|grid|local)?(z(coord|coordinate)?|elevations?z?|elev|altitude)",
    "ortho(metric)?(height|ht)|h(ö|oe)he|cota|reducedlevel|rl", "height|hgt|ht|h|el|ele|alt",
    "ellips(oid|oidal)?(height|ht|h)"};

struct AxisColumns {
  int east_index;
  int north_index;
  AxisNaming naming;
};

/// Returns each pair of columns that names both axes, in order of precedence.
std::vector<AxisColumns> find_axis_columns(const QStringList& names) {
  std::vector<AxisColumns> pairs;
  for (const auto& [east_pattern, north_pattern, naming] : kAxisPatterns) {
    const int east_index = find_column_by_pattern(names, east_pattern);
    if (east_index == kNoColumn) continue;
    const int north_index = find_column_by_pattern(names, north_pattern);
    if (north_index == kNoColumn) continue;
    pairs.push_back({east_index, north_index, naming});
  }
  // Beside a longitude and a latitude, the columns E and N can hold their hemispheres.
  if (!pairs.empty() && pairs.back().naming == AxisNaming::longitude_latitude) {
    std::erase_if(pairs, [degrees = pairs.back()](const AxisColumns& pair) {
      return pair.east_index == degrees.east_index + 1 &&
             pair.north_index == degrees.north_index + 1;
    });
  }
  return pairs;
}

/// A column that first occurs after the sampled rows is assumed to be complete.
int get_value_count(std::span<const int> value_counts, int column_index) {
  return column_index < std::ssize(value_counts) ? value_counts[column_index]
                                                 : std::numeric_limits<int>::max();
}

QString normalize_column_codes(const QString& column_codes) {
  QString codes = column_codes.toUpper().remove(',').remove(' ');
  static const QRegularExpression valid_codes_pattern(R"(^(?=.*N)(?=.*E)(?!.*(\w).*\1)[PNEZD-]+$)");
  if (!valid_codes_pattern.match(codes).hasMatch()) {
    throw_error(
        "COLUMNS=%1 is not valid. The value must contain N and E, and may contain P, Z, D and "
        "dashes, as in PNEZD.",
        column_codes);
  }
  return codes;
}

ColumnMapping map_columns_by_codes(const QStringList& file_names, const QString& column_codes) {
  const QString codes = normalize_column_codes(column_codes);
  const ColumnMapping mapping{.east_index = codes.indexOf('E'),
                              .north_index = codes.indexOf('N'),
                              .z_index = codes.indexOf('Z')};
  for (const auto& [east_index, north_index, naming] : find_axis_columns(file_names)) {
    if (naming != AxisNaming::x_y && east_index == mapping.north_index &&
        north_index == mapping.east_index) {
      throw_error("COLUMNS=%1 has the opposite axis order to the header of INPUT: %2.", codes,
                  file_names.join(", "));
    }
  }
  return mapping;
}

ColumnMapping map_columns_by_names(const QStringList& names, const ColumnOptions& options) {
  const ColumnMapping mapping{
      .east_index = get_column_index(names, options.east_field, "EAST_FIELD", "INPUT"),
      .north_index = get_column_index(names, options.north_field, "NORTH_FIELD", "INPUT")};
  if (mapping.east_index == mapping.north_index) {
    throw_error("EAST_FIELD and NORTH_FIELD both name the column %1.", options.east_field);
  }
  return mapping;
}

ColumnMapping map_columns_by_header(const QStringList& names, const std::optional<Crs>& crs,
                                    std::span<const int> value_counts) {
  const std::vector<AxisColumns> pairs = find_axis_columns(names);
  if (pairs.empty()) {
    constexpr int kMaxExcerptLength = 200;
    throw_error(
        "INPUT has no header that identifies the easting and northing columns. Set COLUMNS (for "
        "example PNEZD or PENZD), or set EAST_FIELD and NORTH_FIELD. The first row is: %1",
        names.join(", ").left(kMaxExcerptLength));
  }
  const AxisColumns axes = std::ranges::max(pairs, {}, [&](const AxisColumns& pair) {
    const int value_count = std::min(get_value_count(value_counts, pair.east_index),
                                     get_value_count(value_counts, pair.north_index));
    const bool is_kind_of_crs =
        crs && crs->is_geographic() == (pair.naming == AxisNaming::longitude_latitude);
    return std::pair(is_kind_of_crs && value_count > 0, value_count);
  });
  if (axes.naming == AxisNaming::x_y && crs && crs->has_x_along_meridian()) {
    throw_error(
        "The columns x and y of INPUT are ambiguous in %1: x points north or south in surveying, "
        "and east in a GIS. Set EAST_FIELD and NORTH_FIELD.",
        crs->name());
  }
  if (axes.naming == AxisNaming::longitude_latitude && crs && !crs->is_geographic()) {
    throw_error("INPUT has longitudes and latitudes, but ASSUME_CRS (%1) is not a geographic CRS.",
                crs->name());
  }
  return {.east_index = axes.east_index, .north_index = axes.north_index};
}

int find_elevation_column(const QStringList& names, std::span<const int> value_counts) {
  int empty_column_index = kNoColumn;
  for (const char* pattern : kElevationPatterns) {
    const int index = find_column_by_pattern(names, pattern);
    if (index == kNoColumn) continue;
    if (get_value_count(value_counts, index) > 0) return index;
    if (empty_column_index == kNoColumn) empty_column_index = index;
  }
  return empty_column_index;
}

/// Returns the column beside that at `coordinate_index` whose name matches `pattern`.
int find_hemisphere_column(const QStringList& names, int coordinate_index, const QString& pattern) {
  for (const int index : {coordinate_index + 1, coordinate_index - 1}) {
    if (find_column_by_pattern({names.value(index)}, pattern) == 0) return index;
  }
  return kNoColumn;
}

}  // namespace

bool has_coordinate_columns(const QStringList& names) { return !find_axis_columns(names).empty(); }

TableOptions make_point_table_options(const ColumnOptions& options) {
  static const QRegularExpression sexagesimal_pattern(
      QString(R"(\b[NSEW] %1|%1(?: [NSEW]\b)?|\b%2 [NS](?= %2 [EW]\b)|(?<=[NS] )%2 [EW]\b)")
          .arg(R"(\d[\d.,]*[°º](?: ?[\d.,]+['’′])?(?: ?[\d.,]+["”″']+)?)",
               R"(\d{1,3} [0-5]\d [0-5]\d(?:[.,]\d+)?)"));
  TableOptions table_options{.is_header = has_coordinate_columns,
                             .numeric_column_count = 2,
                             .multiword_value_pattern = sexagesimal_pattern};
  const bool has_axis_names = !options.east_field.isEmpty() || !options.north_field.isEmpty();
  if (!options.column_codes.isEmpty()) {
    if (has_axis_names || !options.z_field.isEmpty()) {
      throw_error("COLUMNS cannot be combined with EAST_FIELD, NORTH_FIELD or Z_FIELD.");
    }
    const QString codes = normalize_column_codes(options.column_codes);
    const QStringList names{"point_id", "northing", "easting", "elevation", "descr", ""};
    for (const QChar code : codes) {
      table_options.column_names << names[QString("PNEZD-").indexOf(code)];
    }
    // Survey software does not quote a description that contains the delimiter.
    table_options.has_remainder_column = codes.endsWith('D');
  } else if (has_axis_names) {
    if (options.east_field.isEmpty() || options.north_field.isEmpty()) {
      throw_error("Set both EAST_FIELD and NORTH_FIELD, or neither.");
    }
    table_options.is_header = [options](const QStringList& names) {
      return find_column_by_name(names, options.east_field) != kNoColumn &&
             find_column_by_name(names, options.north_field) != kNoColumn;
    };
  }
  return table_options;
}

ColumnMapping resolve_column_mapping(const TableHeader& header, const ColumnOptions& options,
                                     std::span<const int> value_counts) {
  const bool has_codes = !options.column_codes.isEmpty();
  const QStringList& names = has_codes ? header.replaced_names : header.names;
  ColumnMapping mapping = has_codes ? map_columns_by_codes(names, options.column_codes)
                          : options.east_field.isEmpty()
                              ? map_columns_by_header(names, options.assumed_crs, value_counts)
                              : map_columns_by_names(names, options);
  if (!has_codes) {
    mapping.z_index = options.z_field.isEmpty() ? find_elevation_column(names, value_counts)
                                                : find_column_by_name(names, options.z_field);
    // In some countries, H is the name of the northing.
    if (mapping.z_index == mapping.east_index || mapping.z_index == mapping.north_index) {
      mapping.z_index = kNoColumn;
    }
  }
  mapping.crs_index = find_column_by_pattern(
      names, "cs?rs(name|code)?|srs(name)?|csname|srid|epsg(code)?|coordinatesystem(name)?");
  mapping.is_in_degrees =
      options.assumed_crs
          ? options.assumed_crs->is_geographic()
          : find_column_by_pattern({names.value(mapping.east_index)}, kLongitudePattern) == 0;
  if (mapping.is_in_degrees) {
    const QString suffix = "(hem(i|isphere)?|dir(ection)?|ref|ind(icator)?)";
    mapping.east_hemisphere_index = find_hemisphere_column(
        names, mapping.east_index, "e|w|ew|we|eorw|(long?|longitude|ew)" + suffix);
    mapping.north_hemisphere_index = find_hemisphere_column(
        names, mapping.north_index, "n|s|ns|sn|nors|(lat|latitude|ns)" + suffix);
  }
  return mapping;
}

}  // namespace wayfield
