target_sources(core_tests
  PRIVATE
    occupancy_raster_test.cpp
    terrain_test.cpp
)
