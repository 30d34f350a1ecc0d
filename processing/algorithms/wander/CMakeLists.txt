target_sources(processing_algorithms
  PRIVATE
    habitat_input.cpp
    occupancy_output.cpp
    options.cpp
    wander.cpp
  PUBLIC FILE_SET HEADERS FILES
    habitat_input.h
    occupancy_output.h
    options.h
)
