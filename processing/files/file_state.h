// Identity and state of files, independent of the path that refers to them.
#pragma once

#include <QDateTime>
#include <QString>
#include <filesystem>

namespace wayfield {

/// Returns the absolute path with symbolic links resolved. The file, or the target of a link, need
/// not exist.
[[nodiscard]] QString resolve_path(const QString& path);

/// True if the paths are equal or refer to one file, through symbolic or hard links too.
[[nodiscard]] bool is_same_file(const QString& first_path, const QString& second_path);

/// True for an existing file, and for a File Geodatabase, which is a directory.
[[nodiscard]] bool is_file_or_geodatabase(const QString& path);

/// The metadata of a file that changes whenever the file is written or replaced.
struct FileState {
  qint64 size = 0;
  std::filesystem::file_time_type modification_time;
  QDateTime creation_time;

  friend bool operator==(const FileState&, const FileState&) = default;
};

/// The state of a directory includes that of the files in it.
[[nodiscard]] FileState read_file_state(const QString& path);

}  // namespace wayfield
