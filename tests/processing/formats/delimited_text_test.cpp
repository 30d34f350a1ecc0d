#include "processing/formats/delimited_text.h"

#include <vector>

#include "core/base/errors.h"
#include "tests/catch.h"
#include "tests/processing/formats/text_fixtures.h"

namespace wayfield {
namespace {

std::vector<Record> read_all_records(const TextInput& input, QChar delimiter) {
  RecordReader reader(input, delimiter);
  std::vector<Record> records;
  while (const std::optional<Record> record = reader.read_record()) records.push_back(*record);
  return records;
}

QString decode_first_line(const QByteArray& bytes, const QString& encoding) {
  TextInput input = testing::make_text_input(bytes);
  input.encoding = encoding;
  return read_all_records(input, ',').at(0).text;
}

}  // namespace

TEST_CASE("RecordReader honors the encoding and a byte order mark", "[formats]") {
  const QString expected = QString::fromUtf8("xü");
  CHECK(decode_first_line("x\xC3\xBC", "UTF-8") == expected);
  CHECK(decode_first_line("\xEF\xBB\xBFx\xC3\xBC", "UTF-8") == expected);
  CHECK(decode_first_line(QByteArray("\xFF\xFEx\0\xFC\0", 6), "UTF-8") == expected);
  CHECK(decode_first_line(QByteArray("\xFE\xFF\0x\0\xFC", 6), "UTF-8") == expected);
  CHECK(decode_first_line("x\xFC", "windows-1252") == expected);
}

TEST_CASE("RecordReader rejects an unknown encoding, a NUL and an overlong line", "[formats]") {
  CHECK_THROWS_AS(decode_first_line("x", "unknown"), core::Error);
  CHECK_THROWS_AS(decode_first_line(QByteArray("1,2\0000", 5), "UTF-8"), core::Error);
  CHECK_THROWS_AS(decode_first_line(QByteArray(1'000'001, 'x'), "UTF-8"), core::Error);
}

TEST_CASE("RecordReader unquotes fields, keeps stray quotes and counts lines", "[formats]") {
  const auto records = read_all_records(
      testing::make_text_input("1,\"a,\n\"\"b\"\r\n\r2,6\" pipe\n3,8\" oak,,\n4,\"\n5,\"\n"), ',');
  REQUIRE(records.size() == 6);
  CHECK(records[0].fields.join('|').toStdString() == "1|a,\n\"b");
  CHECK(records[1].fields.isEmpty());
  CHECK(records[2].fields.join('|').toStdString() == "2|6\" pipe");
  CHECK(records[2].line_number == 4);
  CHECK(records[3].fields.join('|').toStdString() == "3|8\" oak");
  CHECK(records[5].fields.join('|').toStdString() == "5|\"");
}

TEST_CASE("RecordReader reads a CRLF at the boundary of its buffer as one line ending",
          "[formats]") {
  // The CR of the third line is the last of the first 2,000,000 characters.
  const QByteArray text = (QByteArray(666'665, 'x') + "\r\n").repeated(4);
  const auto records = read_all_records(testing::make_text_input(text), ',');
  REQUIRE(records.size() == 4);
  CHECK(records[3].text.size() == 666'665);
}

TEST_CASE("RecordReader propagates cancellation", "[formats]") {
  TextInput input = testing::make_text_input("1,2");
  input.check_cancellation = [] { throw core::CancelledError(); };
  CHECK_THROWS_AS(read_all_records(input, ','), core::CancelledError);
}

}  // namespace wayfield
