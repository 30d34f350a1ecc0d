target_sources(core_tests
  PRIVATE
    centerline_graph_test.cpp
    corridor_map_test.cpp
    dead_end_pruning_test.cpp
    shortest_path_test.cpp
)
