wayfield_add_module(core maze)

target_link_libraries(core_maze
  PUBLIC
    core_base
    core_geometry
    core_overlay
    core_raster
  PRIVATE
    OpenCV::imgproc
)

target_sources(core_maze
  PRIVATE
    any_angle_search.cpp
    centerline_graph.cpp
    corridor_map.cpp
    dead_end_pruning.cpp
    distance_buffer.h
    mask_queries.cpp
    octile_dijkstra.cpp
    shortest_path.cpp
  PUBLIC FILE_SET HEADERS FILES
    centerline_graph.h
    corridor_map.h
    dead_end_pruning.h
    mask_queries.h
    maze.h
    shortest_path.h
)
