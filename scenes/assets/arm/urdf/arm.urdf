<?xml version="1.0"?>
<!-- A four-axis arm with a two-finger gripper. With every joint at 0 it points straight up. -->
<robot name="cell_arm">
  <link name="base">
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.12" length="0.1"/></geometry>
    </collision>
  </link>
  <link name="turret">
    <collision>
      <origin xyz="0 0 0.1"/>
      <geometry><cylinder radius="0.07" length="0.2"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.2" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.075" length="0.16"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <collision>
      <origin xyz="0 0 0.2"/>
      <geometry><box size="0.08 0.09 0.4"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.4" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.055" length="0.12"/></geometry>
    </collision>
  </link>
  <link name="forearm">
    <collision>
      <origin xyz="0 0 0.175"/>
      <geometry><box size="0.055 0.06 0.35"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.35" rpy="1.5707963267948966 0 0"/>
      <geometry><cylinder radius="0.04" length="0.08"/></geometry>
    </collision>
  </link>
  <link name="palm">
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.025" length="0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.07"/>
      <geometry><box size="0.04 0.11 0.02"/></geometry>
    </collision>
  </link>
  <link name="left_finger">
    <collision>
      <geometry>
        <mesh filename="package://cell_arm/meshes/finger.obj" scale="0.001 0.001 0.001"/>
      </geometry>
    </collision>
  </link>
  <link name="right_finger">
    <collision>
      <geometry>
        <mesh filename="package://cell_arm/meshes/finger.obj" scale="0.001 -0.001 0.001"/>
      </geometry>
    </collision>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="50" velocity="2"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="50" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="2.4" effort="50" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="palm"/>
    <origin xyz="0 0 0.35"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="50" velocity="2"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="palm"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 1 0"/>
    <limit lower="0.005" upper="0.04" effort="50" velocity="2"/>
  </joint>
  <joint name="grip_right" type="prismatic">
    <parent link="palm"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0.005" upper="0.04" effort="50" velocity="2"/>
    <mimic joint="grip"/>
  </joint>
</robot>
