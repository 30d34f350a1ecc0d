#include "processing/formats/delimited_text.h"

#include <QRegularExpression>
#include <QTextCodec>
#include <algorithm>
#include <utility>

#include "processing/support/messages.h"

namespace wayfield {
namespace {

constexpr int kMaxRecordLength = 1'000'000;

}  // namespace

QString Record::join_fields(int first_index, int last_index) const {
  if (first_index == last_index) return fields[first_index];
  const int begin = ranges[first_index].begin;
  return text.mid(begin, ranges[last_index].end - begin).trimmed();
}

RecordReader::RecordReader(TextInput input, QChar delimiter)
    : input_(std::move(input)), delimiter_(delimiter) {
  QTextCodec* const codec = QTextCodec::codecForName(input_.encoding.toUtf8());
  if (codec == nullptr) {
    throw_error("ENCODING=%1 is not a known character encoding.", input_.encoding);
  }
  input_.device->seek(0);
  stream_.setDevice(input_.device.get());
  stream_.setCodec(codec);
}

void RecordReader::fill_buffer() {
  if (buffer_.size() - position_ > kMaxRecordLength || stream_.atEnd()) return;
  QString chunk = stream_.read(qint64{2} * kMaxRecordLength);
  // A CRLF must not be split between two chunks.
  while (chunk.endsWith('\r') && !stream_.atEnd()) chunk += stream_.read(1);
  chunk.replace("\r\n", "\n").replace('\r', '\n');
  if (delimiter_ == kWhitespaceDelimiter && chunk.contains(QChar(QChar::Nbsp))) {
    // Text from a web page has no-break spaces. Those between digit groups do not separate fields.
    static const QRegularExpression space_pattern(R"((?<!\d)\x{A0}|\x{A0}(?!\d{3}(?!\d)))");
    chunk.replace(space_pattern, " ");
  }
  buffer_ = buffer_.mid(std::exchange(position_, 0)) + chunk;

  // U+FFFD marks bytes that were lost in decoding.
  for (const QChar invalid_character : {QChar(QChar::Null), QChar(QChar::ReplacementCharacter)}) {
    if (const int offset = buffer_.indexOf(invalid_character); offset >= 0) {
      throw_error(
          "%1 has an invalid character (NUL or U+FFFD) in line %2. Set ENCODING, for example to "
          "windows-1252, or save the file as CSV in UTF-8.",
          input_.parameter_name, line_number_ + buffer_.left(offset).count('\n'));
    }
  }
}

int RecordReader::skip_padding(int offset) const {
  while (offset < buffer_.size() &&
         (buffer_[offset] == ' ' || (buffer_[offset] == '\t' && delimiter_ != '\t'))) {
    ++offset;
  }
  return offset;
}

bool RecordReader::is_field_end(int offset) const {
  if (offset >= buffer_.size()) return true;
  const QChar character = buffer_[offset];
  return character == delimiter_ || character == '\n' ||
         (character == '\t' && delimiter_ == kWhitespaceDelimiter);
}

std::optional<int> RecordReader::find_closing_quote(int offset) const {
  // A quote at the end of a line is a ditto mark.
  if (offset + 1 >= buffer_.size() || buffer_[offset] != '"' || buffer_[offset + 1] == '\n') {
    return std::nullopt;
  }
  int quote_offset = buffer_.indexOf('"', offset + 1);
  while (quote_offset >= 0 && quote_offset + 1 < buffer_.size() &&
         buffer_[quote_offset + 1] == '"') {
    quote_offset = buffer_.indexOf('"', quote_offset + 2);
  }
  if (quote_offset < 0) return std::nullopt;
  const bool ends_field =
      is_field_end(quote_offset + 1) ||
      (delimiter_ != kWhitespaceDelimiter && is_field_end(skip_padding(quote_offset + 1)));
  return ends_field ? std::optional(quote_offset) : std::nullopt;
}

std::optional<Record> RecordReader::read_record() {
  input_.check_cancellation();
  fill_buffer();
  if (position_ >= buffer_.size()) return std::nullopt;

  Record record;
  record.line_number = line_number_++;
  int offset = position_;
  const auto is_line_end = [&] { return offset >= buffer_.size() || buffer_.at(offset) == '\n'; };
  for (;; ++offset) {
    const int begin = offset = skip_padding(offset);
    QString field;
    if (const std::optional<int> quote_offset = find_closing_quote(begin)) {
      field = buffer_.mid(begin + 1, *quote_offset - begin - 1).replace("\"\"", "\"");
      line_number_ += field.count('\n');
      offset = *quote_offset + 1;
      if (delimiter_ != kWhitespaceDelimiter) offset = skip_padding(offset);
    } else {
      while (!is_field_end(offset)) ++offset;
      field = buffer_.mid(begin, offset - begin);
    }
    record.fields << std::move(field).trimmed();
    record.ranges.append(TextRange{begin - position_, offset - position_});
    if (is_line_end()) break;
  }
  if (offset - position_ >= kMaxRecordLength) {
    throw_error("%1, line %2: the line exceeds the limit of %3 characters.", input_.parameter_name,
                record.line_number, kMaxRecordLength);
  }
  record.text = buffer_.mid(position_, offset - position_);
  position_ = std::min(offset + 1, buffer_.size());
  while (!record.fields.isEmpty() && record.fields.back().isEmpty()) record.fields.removeLast();
  record.ranges.resize(record.fields.size());
  return record;
}

}  // namespace wayfield
