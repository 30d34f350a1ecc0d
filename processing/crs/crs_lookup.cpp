#include "processing/crs/crs_lookup.h"

#include <proj.h>

#include <QRegularExpression>
#include <QStringList>
#include <algorithm>
#include <array>
#include <memory>

namespace wayfield {
namespace {

QString normalize_crs_name(const QString& name) {
  static const QRegularExpression punctuation_pattern(R"([\W_])");
  return name.toLower().remove(punctuation_pattern);
}

/// Returns the EPSG code, as "EPSG:25832", of the only horizontal CRS that has `name`.
QString find_code_by_name(const QString& name) {
  const std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)> context(proj_context_create(),
                                                                             proj_context_destroy);
  proj_log_level(context.get(), PJ_LOG_NONE);
  constexpr std::array kTypes{PJ_TYPE_PROJECTED_CRS, PJ_TYPE_GEOGRAPHIC_2D_CRS};
  constexpr std::size_t kMaxCandidateCount = 200;
  const QString normalized_name = normalize_crs_name(name);
  // An exact search also matches aliases. An approximate search matches substrings of both.
  for (const bool is_approximate : {false, true}) {
    const std::unique_ptr<PJ_OBJ_LIST, decltype(&proj_list_destroy)> candidates(
        proj_create_from_name(context.get(), "EPSG", name.toUtf8(), kTypes.data(), kTypes.size(),
                              is_approximate ? 1 : 0, kMaxCandidateCount, nullptr),
        proj_list_destroy);
    const int candidate_count = candidates ? proj_list_get_count(candidates.get()) : 0;
    // A single word of letters and digits, such as EDENTM2000, is an abbreviation in an alias.
    static const QRegularExpression abbreviation_pattern(R"(^[A-Z]{4,}\d{2,}$)");
    const bool is_identified =
        !is_approximate || (candidate_count == 1 && name.contains(abbreviation_pattern));
    QStringList codes;
    for (int index = 0; index < candidate_count; ++index) {
      const std::unique_ptr<PJ, decltype(&proj_destroy)> crs(
          proj_list_get(context.get(), candidates.get(), index), proj_destroy);
      const QString crs_name = proj_get_name(crs.get());
      if (proj_is_deprecated(crs.get()) == 0 &&
          (is_identified || normalize_crs_name(crs_name) == normalized_name ||
           normalize_crs_name(crs_name.section(" / ", 1)) == normalized_name)) {
        codes << QString("EPSG:") + proj_get_id_code(crs.get(), 0);
      }
    }
    codes.removeDuplicates();
    if (codes.size() == 1 && candidate_count < static_cast<int>(kMaxCandidateCount)) {
      return codes.front();
    }
  }
  return {};
}

/// Returns `text` if it is WKT, or the authority code in it, or else an empty string.
QString extract_definition(const QString& text) {
  static const QRegularExpression wkt_pattern(R"(^[A-Z_]+\[)");
  if (text.contains(wkt_pattern)) return text;
  static const QRegularExpression code_pattern(R"((?:^|\b(EPSG|ESRI)\W{0,2})(\d{4,6})(?(1)\b|$))",
                                               QRegularExpression::CaseInsensitiveOption);
  const QRegularExpressionMatch match = code_pattern.match(text);
  if (!match.hasMatch()) return {};
  return (match.captured(1).isEmpty() ? "EPSG" : match.captured(1).toUpper()) + ':' +
         match.captured(2);
}

}  // namespace

bool is_crs_definition(const QString& text) { return !extract_definition(text).isEmpty(); }

NamedCrs find_crs(const QString& text) {
  const QString name = text.trimmed();
  if (is_crs_definition(name)) return {Crs::from_definition(extract_definition(name))};
  constexpr int kMinNameLength = 5;
  const QString horizontal_name = name.section(" + ", 0, 0);
  if (horizontal_name.size() < kMinNameLength || is_local_crs_name(name)) return {};

  NamedCrs result{Crs::from_definition(find_code_by_name(horizontal_name))};
  // EPSG names a vertical CRS with its unit, unless that is the meter.
  if (const QString vertical_name = name.section(" + ", 1); !vertical_name.isEmpty()) {
    result.meters_per_z_unit = vertical_name.contains("(ftUS)") ? kMetersPerUsFoot
                               : vertical_name.contains("(ft)") ? kMetersPerFoot
                                                                : 1;
  }
  return result;
}

bool is_local_crs_name(const QString& name) {
  static const QRegularExpression pattern(
      R"(^(\W*|0|n/?a)$|\b(local|lokal|none|unknown|undefined|arbitrary|assumed|default|site grid)"
      R"(|scale only|no (projection|datum))\b)",
      QRegularExpression::CaseInsensitiveOption);
  return name.contains(pattern);
}

}  // namespace wayfield
