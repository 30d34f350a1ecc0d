target_sources(processing_algorithms
  PRIVATE
    deed_traverse.cpp
    importlandxml.cpp
    importperimeter.cpp
    importpoints.cpp
    point_file_input.cpp
    table_input.cpp
  PUBLIC FILE_SET HEADERS FILES
    deed_traverse.h
    input_file.h
    point_file_input.h
    table_input.h
)
