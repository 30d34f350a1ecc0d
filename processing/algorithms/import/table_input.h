// The input of a table, from a text file or a layer, and the parameters that control its parsing.
#pragma once

#include <optional>
#include <span>

#include "processing/formats/text_table.h"
#include "processing/framework/run_context.h"

namespace wayfield::importers {

inline const EnumParameter<std::optional<QChar>> kDecimalSeparator{
    {"DECIMAL", TR_NOOP("Decimal separator"),
     TR_NOOP("Needed only if all numbers in a text file are ambiguous, such as 1,234."), true},
    {{"auto", std::nullopt}, {"point", QChar('.')}, {"comma", QChar(',')}}};
inline constexpr StringParameter kEncoding{
    {"ENCODING", TR_NOOP("Encoding"),
     TR_NOOP("Of a text file, such as windows-1252. If not set, UTF-8. A byte order mark (BOM) "
             "takes precedence."),
     true}};

/// Opens the file at `path` with ENCODING. Throws an Error that names `parameter` if the file
/// cannot be read or exceeds the size limit.
[[nodiscard]] TextInput open_text_input(RunContext& run, const ParameterInfo& parameter,
                                        const QString& path);

/// True if `parameter`, which must be set, is the path of delimited text without geometry.
[[nodiscard]] bool is_text_file(const RunContext& run, const LayerParameter& parameter);

/// Reads the text file, or the attributes of the layer, that `parameter` names, and reports the
/// skipped lines. The line number of a feature is its position, counting the header.
[[nodiscard]] TextTable read_table_input(RunContext& run, const LayerParameter& parameter,
                                         const TableOptions& options);

/// Returns DECIMAL, or else the separator that the cells of the columns determine. Throws Error if
/// they are ambiguous.
[[nodiscard]] QChar resolve_decimal_separator(const RunContext& run, const TextTable& table,
                                              std::span<const int> column_indices);

void report_skipped_lines(RunContext& run, const QString& parameter_name,
                          std::span<const SkippedLines> skipped_lines);

}  // namespace wayfield::importers
