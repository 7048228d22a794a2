cmake_minimum_required(VERSION 3.20)
project(neuromast)

option(NEUROMAST_WHEEL "Build for pip, which installs the Python packages itself" OFF)

include(cmake/wheel_includes.cmake)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

if(NEUROMAST_WHEEL)
  # rclpy uses only the C type support, and the C++ would take as long again to build.
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
endif()
file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
if(NEUROMAST_WHEEL)
  # Each message's file would parse Fast CDR's headers again.
  set_property(TARGET ${PROJECT_NAME}__rosidl_typesupport_fastrtps_c PROPERTY UNITY_BUILD ON)
endif()

install(DIRECTORY launch config/params DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
# The `sil` backend compiles these on first use.
install(DIRECTORY firmware/core firmware/link firmware/models firmware/sil
  DESTINATION share/${PROJECT_NAME}/firmware)

if(NOT NEUROMAST_WHEEL)
  # This package carries the entry points of setup.cfg, so systems are found as they are under pip.
  ament_python_install_package(neuromast_cli PACKAGE_DIR src/neuromast_cli SETUP_CFG setup.cfg)
  set(no_cfg ${PROJECT_BINARY_DIR}/empty.cfg)
  file(TOUCH ${no_cfg})
  ament_python_install_package(neuromast_config PACKAGE_DIR config SETUP_CFG ${no_cfg})
  file(GLOB markers RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/*/__init__.py)
  list(TRANSFORM markers REPLACE "/__init__.py" "" OUTPUT_VARIABLE packages)
  list(REMOVE_ITEM packages neuromast_cli)
  foreach(package IN LISTS packages)
    ament_python_install_package(${package} PACKAGE_DIR src/${package} SETUP_CFG ${no_cfg})
  endforeach()

  include(cmake/executables.cmake)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
