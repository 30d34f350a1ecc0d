// Finds the tables in delimited text, and matches each row to the columns of its header.
#pragma once

#include <QRegularExpression>
#include <QStringList>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "processing/formats/delimited_text.h"

namespace wayfield {

struct TableOptions {
  /// Returns true if `names` include the columns that the caller requires.
  std::function<bool(const QStringList& names)> is_header;
  /// The number of required columns that are numeric in every row, such as 2 for a point.
  int numeric_column_count = 0;
  /// If not empty, the columns of every table in order, whatever its header says.
  QStringList column_names = {};
  /// The last of `column_names` extends to the end of the line, and includes any delimiters.
  bool has_remainder_column = false;
  /// In whitespace-delimited text, matches a value that contains spaces, such as a bearing.
  std::optional<QRegularExpression> multiword_value_pattern = {};
};

struct TableRow {
  int line_number = 0;
  QStringList cells = {};  ///< By column index. Empty cells at the end may be absent.
  QString error = {};      ///< Why the row does not match its header. If set, there are no cells.
  int header_index = 0;    ///< Into TableLayout::headers.
};

/// One of the distinct headers of a file.
struct TableHeader {
  QStringList names;  ///< By column index. Empty for a column that only other headers have.
  /// With TableOptions::column_names: the names that the file has instead, if any.
  QStringList replaced_names = {};

  friend bool operator==(const TableHeader&, const TableHeader&) = default;
};

/// Lines that have values but are not rows: totals, and tables with other columns.
struct SkippedLines {
  int line_number;
  int row_count;
  QString reason;
};

/// What is known about a file so far. It grows as rows are read, and indices stay valid.
struct TableLayout {
  QChar delimiter;
  QStringList column_names;  ///< The union of the names of all headers, in order of occurrence.
  QStringList column_units;  ///< Parallel to `column_names`, from a row of units below a header.
  std::vector<TableHeader> headers;
  QStringList metadata_lines;  ///< The first titles and comments, which may declare a CRS or unit.
  std::vector<SkippedLines> skipped_lines;
};

/// Streams the rows of all tables in a file whose header satisfies TableOptions::is_header.
///
/// The delimiter is a tab, a semicolon, a comma, a vertical bar or whitespace. Titles, comments,
/// rules, a row of units and footers are not rows. A value is never assigned to a column by
/// guessing: a row that cannot be matched to its header has an error.
class TableReader {
 public:
  /// Invalidates any other reader of `input.device`. Throws Error if the text is empty.
  TableReader(const TextInput& input, TableOptions options);

  /// False if no line satisfies `is_header`. The first line with several fields is then the header,
  /// unless TableOptions::column_names is set.
  [[nodiscard]] bool has_recognized_header() const { return dialect_.is_header_recognized; }

  /// Returns nullopt at the end. Throws Error if the header of a whitespace-delimited table does
  /// not match its rows, or if two tables declare different units for a column.
  [[nodiscard]] std::optional<TableRow> read_row();

  [[nodiscard]] const TableLayout& layout() const { return layout_; }

  struct Dialect {
    QChar delimiter;
    int header_line_number;  ///< Of the first header, or 0 if there is none.
    bool is_header_recognized;
  };

 private:
  /// A line with too few values for a row. The lines after it decide what it is.
  struct PendingLine {
    Record record;
    bool follows_break;  ///< A blank line or a rule lies between the last row and this line.
  };

  /// The table that is being read.
  struct Section {
    Record header = {};  ///< Has no fields if TableOptions::column_names replaces a missing header.
    QStringList units = {};
    bool is_foreign = false;               ///< The table lacks the required columns.
    std::optional<int> header_index;       ///< Set by the first row.
    std::vector<int> column_indices = {};  ///< By position in the row.
    bool accepts_short_rows = false;
  };

  void process_record(Record record);
  void finish_text();
  [[nodiscard]] std::optional<Record> match_header(const Record& record, int value_count) const;
  [[nodiscard]] bool read_units_row(const Record& record);
  [[nodiscard]] bool is_foreign_header(const PendingLine& line, const Record& next_row) const;
  void resolve_lines_before_row(const Record& row);
  void resolve_lines_before_header();
  void add_metadata_line(const Record& record);
  void skip_totals_row(const Record& record);
  void register_header(const Record& first_row);
  void add_row(const Record& record);
  [[nodiscard]] std::optional<QStringList> match_cells(const Record& record) const;

  QString parameter_name_;
  TableOptions options_;
  Dialect dialect_;
  RecordReader record_reader_;
  TableLayout layout_;
  /// The column index for each case-folded name and its occurrence within a header.
  std::map<std::pair<QString, int>, int> column_indices_by_name_;
  Section section_;
  std::deque<PendingLine> pending_lines_;
  std::deque<TableRow> ready_rows_;
  bool follows_break_ = false;
  bool is_at_end_ = false;
  int row_count_ = 0;
  int unmatched_row_count_ = 0;
  QString first_unmatched_row_message_;
};

}  // namespace wayfield
