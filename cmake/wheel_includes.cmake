# ROS's PyPI wheels export the Python include folders of the container that built them, and CMake
# refuses a target whose folders do not exist. An ordinary ROS installation has none to remove.
function(neuromast_prune_wheel_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders MATCHES "/opt/python/cp")
      list(FILTER folders EXCLUDE REGEX "^/opt/python/cp")
      set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
    endif()
  endforeach()
endfunction()

# Deferred, because the generators import more targets as they run.
cmake_language(DEFER CALL neuromast_prune_wheel_includes)
