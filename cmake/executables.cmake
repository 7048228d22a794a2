# The `neuromast` command, and an executable for each role, for `ros2 run` and launch files.

set(roles
  agent board harness navigator pitot
  carl_agent carl_board carl_guard carl_harness carl_navigator carl_pitot carl_plant
  player servos seamour_guard seamour_plant seamour_player seamour_servos
  helm pilot seamour_helm seamour_pilot
  compensation controller observer wake_swimmer_compensation wake_swimmer_controller
  wake_swimmer_guard wake_swimmer_observer wake_swimmer_plant
  estimator tracker whisker_head_estimator whisker_head_plant whisker_head_tracker
  carl_bridge seamour_bridge wake_swimmer_bridge locator
)

function(install_script name code)
  set(script ${PROJECT_BINARY_DIR}/scripts/${name})
  file(GENERATE OUTPUT ${script} CONTENT
    "#!${Python3_EXECUTABLE}\nimport sys\n\nfrom neuromast_cli.main import main\n\n${code}main()\n")
  foreach(folder lib/${PROJECT_NAME} ${ARGN})
    install(PROGRAMS ${script} DESTINATION ${folder})
  endforeach()
endfunction()

install_script(neuromast "" bin)
foreach(role IN LISTS roles)
  install_script(${role} "sys.argv[1:1] = 'node', '${role}'\n")
endforeach()
