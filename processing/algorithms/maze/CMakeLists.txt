target_sources(processing_algorithms
  PRIVATE
    classification.cpp
    input.cpp
    map_outputs.cpp
    maze.cpp
    raster_decoding.cpp
    uncertainty_output.cpp
    walkable.cpp
  PUBLIC FILE_SET HEADERS FILES
    classification.h
    input.h
    map_outputs.h
    message_formatter.h
    parameters.h
    raster_decoding.h
    uncertainty_output.h
)
