#pragma once

#include <QBuffer>
#include <memory>

#include "processing/formats/delimited_text.h"

namespace wayfield::testing {

[[nodiscard]] inline TextInput make_text_input(const QByteArray& bytes) {
  const auto buffer = std::make_shared<QBuffer>();
  buffer->setData(bytes);
  buffer->open(QIODevice::ReadOnly);
  return {"INPUT", buffer};
}

}  // namespace wayfield::testing
