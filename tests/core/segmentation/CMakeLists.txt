target_sources(core_tests
  PRIVATE
    binary_mask_test.cpp
    line_filters_test.cpp
    segment_paths_test.cpp
)
