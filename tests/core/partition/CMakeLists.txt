target_sources(core_tests
  PRIVATE
    frontage_test.cpp
    grid_clip_test.cpp
    polygon_partition_test.cpp
    strip_partition_test.cpp
)
