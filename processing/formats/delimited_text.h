// Decodes and tokenizes delimited text: CSV (RFC 4180) and its dialects.
#pragma once

#include <QIODevice>
#include <QStringList>
#include <QTextStream>
#include <QVarLengthArray>
#include <memory>
#include <optional>

#include "processing/formats/cancellation_check.h"

namespace wayfield {

/// The delimiter of text whose fields are separated by any number of spaces and tabs.
inline constexpr QChar kWhitespaceDelimiter = QLatin1Char(' ');

struct TextInput {
  QString parameter_name;             ///< For messages.
  std::shared_ptr<QIODevice> device;  ///< Open and seekable.
  QString encoding = "UTF-8";         ///< A Unicode byte order mark takes precedence.
  CancellationCheck check_cancellation = [] {};
};

/// A half-open range of character offsets.
struct TextRange {
  int begin;
  int end;
};

struct Record {
  int line_number = 0;  ///< 1-based. A quoted field may continue on later lines.
  QString text;         ///< As in the file, without the line ending.
  QStringList fields;   ///< Unquoted and trimmed. Trailing empty fields are removed.
  QVarLengthArray<TextRange, 8> ranges;  ///< The position of each field in `text`.

  /// Returns the source text from the field at `first_index` to that at `last_index`, inclusive.
  [[nodiscard]] QString join_fields(int first_index, int last_index) const;
};

/// Reads records incrementally, in constant memory, from text with LF, CRLF or CR line endings.
///
/// Unlike in GDAL's CSV tokenizer, a quote that does not enclose a field is literal, as in 6" PIPE
/// and N 45°30'00" E, and the position of each field is kept.
class RecordReader {
 public:
  /// Rewinds `input.device`, which invalidates any other reader of that device. Throws Error if
  /// `input.encoding` is unknown.
  RecordReader(TextInput input, QChar delimiter);

  /// Returns nullopt at the end. A blank line is a record without fields. Throws Error for a NUL,
  /// an invalid byte sequence or a line of more than a million characters.
  [[nodiscard]] std::optional<Record> read_record();

 private:
  void fill_buffer();

  /// Returns the offset of the quote that closes a field starting at `offset`, if it is quoted.
  [[nodiscard]] std::optional<int> find_closing_quote(int offset) const;
  [[nodiscard]] int skip_padding(int offset) const;
  [[nodiscard]] bool is_field_end(int offset) const;

  TextInput input_;
  QChar delimiter_;
  QTextStream stream_;
  QString buffer_;  ///< Has LF line endings.
  int position_ = 0;
  int line_number_ = 1;
};

}  // namespace wayfield
