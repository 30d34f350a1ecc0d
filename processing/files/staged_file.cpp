#include "processing/files/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <QDir>
#include <QFileInfo>
#include <QScopeGuard>
#include <algorithm>
#include <cerrno>
#include <ranges>
#include <tuple>

#include "processing/files/sidecars.h"
#include "processing/support/messages.h"

namespace wayfield {
namespace {

/// Gives `staged_path` the permissions of `old_path`, and its owner and group where the user may
/// set them. Also flushes it to disk, since a deferred write error must precede the replacement.
void prepare_replacement(const QString& staged_path, const QString& old_path) {
  if (QFileInfo(staged_path).isDir()) {
    // Every member of a File Geodatabase takes the permissions of its first table.
    const QString table_path = old_path + "/a00000001.gdbtable";
    for (const QFileInfo& member : QDir(staged_path).entryInfoList(QDir::Files)) {
      if (QFileInfo::exists(table_path)) prepare_replacement(member.filePath(), table_path);
    }
  }
  const int descriptor = open(QFile::encodeName(staged_path), O_RDONLY | O_CLOEXEC);
  const auto close_guard = qScopeGuard([&] { close(descriptor); });
  struct stat old_status = {};
  if (descriptor < 0 || fsync(descriptor) != 0 ||
      stat(QFile::encodeName(old_path), &old_status) != 0) {
    throw_error("Cannot write %1. %2", old_path, qt_error_string(errno));
  }
  // These fail without the privilege, and on file systems that have no permissions.
  std::ignore = fchown(descriptor, static_cast<uid_t>(-1), old_status.st_gid);
  std::ignore = fchmod(descriptor, old_status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  std::ignore = fchown(descriptor, old_status.st_uid, static_cast<gid_t>(-1));
}

}  // namespace

StagedFile::StagedFile(QString parameter, QString destination)
    : parameter_(std::move(parameter)),
      destination_(std::move(destination)),
      staging_directory_(QFileInfo(destination_).dir().filePath(".wayfield-XXXXXX")),
      monitor_(staging_directory_.path() + "/new") {
  const QFileInfo file(destination_);
  if (!file.dir().exists()) {
    throw_error("%1: the directory %2 does not exist.", parameter_, file.path());
  }
  if (file.exists() && !(is_file_or_geodatabase(destination_) && file.isWritable())) {
    throw_error("%1: %2 is not a writable file.", parameter_, destination_);
  }
  if (!staging_directory_.isValid() || !QDir(staging_directory_.path()).mkdir("new")) {
    throw_error("%1: cannot write to the directory %2: %3", parameter_, file.path(),
                staging_directory_.errorString());
  }
  // The driver decides which sidecars it writes, so every file with this base name is recorded.
  const QString prefix = file.completeBaseName() + '.';
  for (const QString& name : file.dir().entryList(
           QDir::Files | QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot, QDir::NoSort)) {
    if (!name.startsWith(prefix, Qt::CaseInsensitive)) continue;
    const QString sibling_path = file.dir().filePath(name);
    initial_states_.emplace(sibling_path, read_file_state(sibling_path));
  }
}

QString StagedFile::get_staging_path() const {
  return staging_directory_.filePath("new/" + QFileInfo(destination_).fileName());
}

QString StagedFile::get_monitored_path() const {
  return monitor_.get_virtual_path(QFileInfo(destination_).fileName());
}

QStringList StagedFile::list_staged_names() const {
  return QDir(staging_directory_.filePath("new"))
      .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

QStringList StagedFile::list_replaced_files() const {
  const QFileInfo file(destination_);
  QStringList paths;
  for (const QString& name : list_staged_names() << file.fileName()) {
    if (is_file_or_geodatabase(file.dir().filePath(name))) paths << file.dir().filePath(name);
  }
  paths << list_data_sidecars(destination_) << list_derived_sidecars(destination_);
  paths.removeDuplicates();
  return paths;
}

void StagedFile::check_unmodified() const {
  // A program that only reads the dataset can create derived sidecars.
  const QStringList derived_paths = list_derived_sidecars(destination_);
  for (const QString& replaced_path : list_replaced_files()) {
    const FileState state = read_file_state(replaced_path);
    const auto is_initial_state = [&](const auto& entry) {
      return entry.second == state && is_same_file(entry.first, replaced_path);
    };
    if (derived_paths.contains(replaced_path) ||
        std::ranges::any_of(initial_states_, is_initial_state)) {
      continue;
    }
    throw_error(
        "%1: %2 was created or modified by another program during this run, and was not "
        "replaced. Run again, or choose another file.",
        parameter_, replaced_path);
  }
}

void StagedFile::rename_file(const QString& source_path, const QString& target_path) {
  if (!QDir().rename(source_path, target_path)) {
    throw_error("%1: cannot replace %2. The file may be open in another program.", parameter_,
                destination_);
  }
  renames_.emplace_back(source_path, target_path);
}

void StagedFile::commit() {
  const QDir output_directory = QFileInfo(destination_).dir();
  const QDir new_file_directory(staging_directory_.filePath("new"));
  const QStringList names = list_staged_names();
  for (const QString& name : names) {
    // A new sidecar takes the permissions of the main file.
    const QString old_path = QFileInfo::exists(output_directory.filePath(name))
                                 ? output_directory.filePath(name)
                                 : destination_;
    if (QFileInfo::exists(old_path) &&
        QFileInfo(old_path).isDir() == QFileInfo(new_file_directory.filePath(name)).isDir()) {
      prepare_replacement(new_file_directory.filePath(name), old_path);
    }
  }
  const QStringList replaced_paths = list_replaced_files();
  check_unmodified();
  for (const QString& old_path : replaced_paths) {
    // On a case-insensitive file system, two of the paths can be one file.
    if (!QFileInfo::exists(old_path)) continue;
    rename_file(old_path, staging_directory_.filePath("old-" + QFileInfo(old_path).fileName()));
  }
  // QDir::rename never overwrites, so a file that appears now makes the rename fail.
  for (const QString& name : names) {
    rename_file(new_file_directory.filePath(name), output_directory.filePath(name));
  }
}

void StagedFile::rollback() {
  for (const auto& [source_path, target_path] : std::views::reverse(renames_)) {
    if (!QDir().rename(target_path, source_path)) staging_directory_.setAutoRemove(false);
  }
  renames_.clear();
}

}  // namespace wayfield
