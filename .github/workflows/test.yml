name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  wheels:
    name: Everything, on the ROS wheels
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: python:3.11-bookworm
      options: --privileged  # the tests across hosts make network namespaces
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  jazzy:
    name: The launch files, on ROS 2 Jazzy
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: ros:jazzy-ros-base
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/neuromast
      - name: Install
        run: |
          apt-get update
          apt-get install --yes python3-venv
          python3 -m venv --system-site-packages venv
          touch venv/COLCON_IGNORE
          venv/bin/pip install -r <(grep -v -e '^ros-' -e '^empy' -e '^lark' src/neuromast/requirements/demo.txt)
      - name: Build
        run: |
          source /opt/ros/jazzy/setup.bash
          source venv/bin/activate
          python -m colcon build --packages-select neuromast
      - name: Launch
        run: |
          source install/setup.bash
          source venv/bin/activate
          cd src/neuromast
          python -c 'import launch_ros'  # without it the tests would be skipped
          PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest test/tank_trials/test_launch.py

  teensy:
    name: CARL's image, by PlatformIO
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes cmake g++ git python3-venv
      - run: firmware/teensy/pio run
      - uses: actions/upload-artifact@v4
        with:
          name: carl1-firmware
          path: firmware/teensy/.pio/build/teensy41/firmware.hex
          include-hidden-files: true
          if-no-files-found: error

  pi:
    name: The Raspberry Pi's set-up, on Arm
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: sudo config/pi/set-up
      - run: systemd-analyze verify /etc/systemd/system/neuromast-seamour.service
      - name: As the service's user, go as far as the bus
        working-directory: /
        run: |
          for board in RASPBERRY_PI_4B RASPBERRY_PI_5; do
            sudo -u seamour env BLINKA_FORCEBOARD="$board" BLINKA_FORCECHIP=BCM2XXX \
              neuromast gait off > "$RUNNER_TEMP/said" 2>&1 || true
            grep "No Hardware I2C" "$RUNNER_TEMP/said"  # Blinka's words for no /dev/i2c-1
          done
