#pragma once

#include <QFile>
#include <memory>

#include "processing/parameters/parameter_types.h"
#include "processing/support/messages.h"

namespace wayfield::importers {

/// Opens `path` for reading. Throws an Error that names `parameter` if it cannot be opened.
[[nodiscard]] inline std::unique_ptr<QFile> open_input_file(const ParameterInfo& parameter,
                                                            const QString& path) {
  auto file = std::make_unique<QFile>(path);
  if (!file->open(QIODevice::ReadOnly)) {
    throw_error("%1 cannot be read. %2", parameter.name, file->errorString());
  }
  return file;
}

}  // namespace wayfield::importers
