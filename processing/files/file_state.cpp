#include "processing/files/file_state.h"

#include <QDir>
#include <QFileInfo>
#include <algorithm>

namespace wayfield {
namespace {

std::filesystem::path to_native_path(const QString& path) { return path.toStdU16String(); }

}  // namespace

QString resolve_path(const QString& path) {
  constexpr int kMaxLinkCount = 40;
  QFileInfo file(path);
  for (int link_count = 0; !file.exists(); ++link_count) {
    const QString directory = file.dir().canonicalPath();
    if (directory.isEmpty()) return file.absoluteFilePath();
    file = QFileInfo(QDir(directory).filePath(file.fileName()));
    if (!file.isSymLink() || link_count == kMaxLinkCount) return file.filePath();
    file = QFileInfo(file.symLinkTarget());
  }
  return file.canonicalFilePath();
}

bool is_same_file(const QString& first_path, const QString& second_path) {
  std::error_code error;
  return first_path == second_path ||
         std::filesystem::equivalent(to_native_path(first_path), to_native_path(second_path),
                                     error);
}

bool is_file_or_geodatabase(const QString& path) {
  const QFileInfo file(path);
  return file.isFile() || (file.isDir() && path.endsWith(".gdb", Qt::CaseInsensitive));
}

FileState read_file_state(const QString& path) {
  const QFileInfo file(path);
  std::error_code error;
  if (!file.isDir()) {
    return {file.size(), std::filesystem::last_write_time(to_native_path(path), error),
            file.birthTime()};
  }
  FileState state{0, std::filesystem::file_time_type::min(), file.birthTime()};
  for (const QFileInfo& member : QDir(path).entryInfoList(QDir::Files)) {
    const FileState member_state = read_file_state(member.filePath());
    state.size += member_state.size;
    state.modification_time = std::max(state.modification_time, member_state.modification_time);
  }
  return state;
}

}  // namespace wayfield
