rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1799086201229888617
  duration:
    nanoseconds: 6308396018
  message_count: 1619
  topics_with_message_count:
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
    message_count: 21
  - topic_metadata:
      name: /carl1/pressures
      type: neuromast/msg/PitotPressures
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_d939301265e44a14b3402c7692d886c83279352d92e721fc7d896c6ea37585fb
    message_count: 632
  - topic_metadata:
      name: /carl1/imu
      type: sensor_msgs/msg/Imu
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
    message_count: 632
  - topic_metadata:
      name: /carl1/wall_contact
      type: neuromast/msg/WallContact
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_f9e47e4a84799e37d0ed056896668dbcd49a17edd178e1b88dab4fd82a5745da
    message_count: 63
  - topic_metadata:
      name: /carl1/board/status
      type: neuromast/msg/BoardStatus
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_b562a175d06d54f5f9e2f2884a42e0118e62d7075a5c0f164bc9d23061bb39b5
    message_count: 63
  - topic_metadata:
      name: /carl1/ground_truth
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
    message_count: 63
  - topic_metadata:
      name: /carl1/tare
      type: neuromast/msg/Tare
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_c578398ba14df396d34c5f1427fbfada9bc809ba622712b41d4510e45de2cfc7
    message_count: 0
  - topic_metadata:
      name: /carl1/pitot
      type: neuromast/msg/PitotReading
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_cd47fd9400c5ddc4e691474e4cc4e27f1abf38a48de341aeb4e2d6871b1d67ec
    message_count: 61
  - topic_metadata:
      name: /carl1/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 61
  - topic_metadata:
      name: /carl1/drive
      type: neuromast/msg/GuardedTwist
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_3c42c63fa9b6b3e050db27198174757bf3c83e331524d078b5dc7cf6701bfd80
    message_count: 20
  - topic_metadata:
      name: /carl1/sources
      type: neuromast/msg/Sources
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_1e691ed256ee8366d65325ceba8bc1ee0d0a3a6292926b6ac11af66732a96448
    message_count: 0
  - topic_metadata:
      name: /carl1/survey/news
      type: neuromast/msg/SurveyNews
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_8f7714c9ed2721cae31f928278cec1f89605e44ff581842f8e29d21297a22150
    message_count: 0
  - topic_metadata:
      name: /carl1/guard/state
      type: neuromast/msg/GuardState
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 500
        durability: transient_local
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_1267c0b5762941ae58df0bef5c1c9b71e49ce72334c0b8abe21234bf0c7a1511
    message_count: 3
  - topic_metadata:
      name: /carl1/manual/cmd_vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles:
      - avoid_ros_namespace_conventions: false
        deadline:
          nsec: 854775807
          sec: 9223372036
        depth: 2000
        durability: volatile
        history: keep_last
        lifespan:
          nsec: 854775807
          sec: 9223372036
        liveliness: automatic
        liveliness_lease_duration:
          nsec: 854775807
          sec: 9223372036
        reliability: reliable
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 0
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799086201229888617
    duration:
      nanoseconds: 6308396018
    message_count: 1619
  custom_data:
    lost_in_transport: '{}'
    uncounted: '[]'
  ros_distro: jazzy
