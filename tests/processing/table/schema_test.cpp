#include "processing/table/schema.h"

#include <QStringList>
#include <string>

#include "tests/catch.h"

namespace wayfield::testing {
namespace {

constexpr int kDbfNameBytes = 10;
constexpr int kAmpleNameBytes = 1000;

/// Returns the names from make_unique_field_names(), separated by commas.
std::string join_unique_names(const QStringList& names, const QStringList& source_names,
                              int max_name_bytes) {
  Schema schema;
  for (const QString& name : names) schema.fields.push_back(make_text_field(name));
  for (const QString& name : source_names) schema.source_fields.push_back(make_text_field(name));
  QStringList unique_names;
  for (const FieldDefinition& field : make_unique_field_names(schema, {max_name_bytes})) {
    unique_names << field.name;
  }
  return unique_names.join(',').toStdString();
}

}  // namespace

TEST_CASE("make_unique_field_names renames source fields that differ only in case", "[table]") {
  CHECK(join_unique_names({"id", "area"}, {"ID", "owner", "Id"}, kAmpleNameBytes) ==
        "id,area,ID_2,owner,Id_3");
}

TEST_CASE("make_unique_field_names avoids the columns that a GeoPackage reserves", "[table]") {
  CHECK(join_unique_names({}, {"FID", "geom"}, kAmpleNameBytes) == "FID_2,geom_2");
}

TEST_CASE("make_unique_field_names keeps a later field that already has a suffix", "[table]") {
  CHECK(join_unique_names({"id"}, {"id", "id_2"}, kAmpleNameBytes) == "id,id_3,id_2");
}

TEST_CASE("make_unique_field_names fits names and suffixes into the byte limit", "[table]") {
  CHECK(join_unique_names({"population_2020", "population_2021"}, {}, kDbfNameBytes) ==
        "population,populati_2");
}

TEST_CASE("make_unique_field_names truncates at a character boundary", "[table]") {
  // Each umlaut takes 2 bytes in UTF-8, so the fifth would end at byte 11.
  CHECK(join_unique_names({"aäääää"}, {}, kDbfNameBytes) == "aääää");
}

TEST_CASE("is_spreadsheet_formula accepts formulas, but not numbers or plain text", "[table]") {
  for (const char* formula : {"=1+1", " +A1", "-A1", "@SUM(A1)"}) {
    INFO(formula);
    CHECK(is_spreadsheet_formula(QString(formula)));
  }
  CHECK_FALSE(is_spreadsheet_formula(QString("-1.5")));
  CHECK_FALSE(is_spreadsheet_formula(QString("a=b")));
  CHECK_FALSE(is_spreadsheet_formula(-1));
}

}  // namespace wayfield::testing
