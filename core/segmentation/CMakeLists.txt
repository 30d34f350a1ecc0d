wayfield_add_module(core segmentation)

target_link_libraries(core_segmentation
  PUBLIC
    core_base
    core_maze
    core_raster
  PRIVATE
    OpenCV::imgproc
)

target_sources(core_segmentation
  PRIVATE
    binary_mask.cpp
    candidate.cpp
    candidate_search.cpp
    candidate_search.h
    exterior.cpp
    exterior.h
    feature_pyramid.cpp
    line_filters.cpp
    pixel_classifier.cpp
    ridge_search.cpp
    route_profile.cpp
    route_uncertainty.cpp
    segment_paths.cpp
  PUBLIC FILE_SET HEADERS FILES
    binary_mask.h
    candidate.h
    feature_pyramid.h
    image.h
    line_filters.h
    pixel_classifier.h
    ridge_search.h
    route_profile.h
    route_uncertainty.h
    segment_paths.h
)
