target_sources(processing_algorithms
  PRIVATE
    guide_lines.cpp
    mow.cpp
  PUBLIC FILE_SET HEADERS FILES
    guide_lines.h
)
