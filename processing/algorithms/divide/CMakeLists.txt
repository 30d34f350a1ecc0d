target_sources(processing_algorithms
  PRIVATE
    divide.cpp
    plot_sizes.cpp
    road_frontage.cpp
  PUBLIC FILE_SET HEADERS FILES
    plot_sizes.h
    road_frontage.h
)
