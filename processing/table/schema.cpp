#include "processing/table/schema.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QSet>
#include <algorithm>

#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// A GeoPackage rejects a table with two equal aliases.
void make_aliases_unique(std::vector<FieldDefinition>& fields) {
  QSet<QString> used_aliases;
  for (FieldDefinition& field : fields) {
    if (field.alias.isEmpty()) continue;
    const QString stem = field.alias;
    for (int suffix_number = 2; used_aliases.contains(field.alias); ++suffix_number) {
      field.alias = stem + " (" + QString::number(suffix_number) + ')';
    }
    used_aliases.insert(field.alias);
  }
}

}  // namespace

std::vector<FieldDefinition> make_unique_field_names(const Schema& schema,
                                                     const FieldNameRules& rules) {
  std::vector<FieldDefinition> fields = schema.fields;
  fields.append_range(schema.source_fields);
  make_aliases_unique(fields);
  if (!rules.invalid_pattern.isEmpty()) {
    const QRegularExpression invalid_text(rules.invalid_pattern,
                                          QRegularExpression::UseUnicodePropertiesOption);
    for (FieldDefinition& field : fields) field.name.replace(invalid_text, "_");
  }

  QSet<QString> reserved_names{"fid", "geom"};
  for (const QString& name : rules.reserved_names) reserved_names.insert(name);
  const auto try_reserve_name = [&](const QString& name) {
    if (name.toUtf8().size() > rules.max_bytes || reserved_names.contains(name.toLower()))
      return false;
    reserved_names.insert(name.toLower());
    return true;
  };
  // Valid names are reserved first, so that a renamed field cannot displace one.
  std::vector<FieldDefinition*> fields_to_rename;
  for (FieldDefinition& field : fields) {
    if (!try_reserve_name(field.name)) fields_to_rename.push_back(&field);
  }
  for (FieldDefinition* field : fields_to_rename) {
    QString stem = field->name;
    for (int suffix_number = 1;; ++suffix_number) {
      const QString suffix = suffix_number == 1 ? QString() : "_" + QString::number(suffix_number);
      while ((stem + suffix).toUtf8().size() > rules.max_bytes) stem.chop(1);
      field->name = stem + suffix;
      if (try_reserve_name(field->name)) break;
    }
  }
  return fields;
}

bool is_spreadsheet_formula(const QVariant& value) {
  static const QRegularExpression formula_prefix(R"(^\s*[=+\-@])");
  if (value.userType() != QMetaType::QString) return false;
  bool is_number = false;
  value.toDouble(&is_number);
  return !is_number && formula_prefix.match(value.toString()).hasMatch();
}

QString format_csv_escape_warning(qint64 escaped_count, const QString& output_name) {
  return format_message(
      "%1 text values in %2 were escaped: a spreadsheet formula gets a leading ', and a control "
      "character becomes a space",
      escaped_count, output_name);
}

bool is_json_type(QMetaType::Type type) {
  return type == QMetaType::QVariantList || type == QMetaType::QStringList ||
         type == QMetaType::QVariantMap;
}

QString to_json(const QVariant& value) {
  if (value.isNull()) return "null";
  QStringList members;
  switch (value.userType()) {
    case QMetaType::LongLong:
    case QMetaType::ULongLong:
      return value.toString();  // Qt 5 would serialize it as a double.
    case QMetaType::QVariantList:
    case QMetaType::QStringList:
      for (const QVariant& element : value.toList()) members << to_json(element);
      return '[' + members.join(',') + ']';
    case QMetaType::QVariantMap:
      for (const auto& [key, member] : value.toMap().toStdMap()) {
        members << to_json(key) + ':' + to_json(member);
      }
      return '{' + members.join(',') + '}';
    default: {
      // A QJsonDocument cannot be a scalar.
      const QJsonDocument array(QJsonArray::fromVariantList({value}));
      return QString::fromUtf8(array.toJson(QJsonDocument::Compact)).mid(1).chopped(1);
    }
  }
}

QString to_text(const QVariant& value) {
  const auto type = static_cast<QMetaType::Type>(value.userType());
  if (is_json_type(type)) return to_json(value);
  return type == QMetaType::QByteArray ? QString::fromLatin1(value.toByteArray().toHex())
                                       : value.toString();
}

}  // namespace wayfield
