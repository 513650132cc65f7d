<?xml version="1.0"?>
<robot name="arm">
<link name="base"><collision><origin xyz="0 0 1" rpy="0 1.5 0"/><geometry><box size="1 2 3"/></geometry></collision>
<collision><geometry><cylinder radius="0.5" length="2"/></geometry></collision></link>
<link name="flange"/>
<link name="arm"><collision><geometry><sphere radius="0.5"/></geometry></collision></link>
<link name="tip"><collision><geometry><mesh filename="package://parts/tip.obj" scale="1 -1 2"/></geometry></collision></link>
<link name="twin"><collision><geometry><capsule radius="0.1" length="1"/></geometry></collision></link>
<joint name="bolt" type="fixed"><parent link="base"/><child link="flange"/></joint>
<joint name="turn" type="revolute"><parent link="flange"/><child link="arm"/><origin xyz="0 0 3"/><axis xyz="0 0 2"/><limit lower="-1" upper="2"/></joint>
<joint name="slide" type="prismatic"><parent link="arm"/><child link="tip"/><limit lower="1" upper="2"/></joint>
<joint name="echo" type="continuous"><parent link="arm"/><child link="twin"/><mimic joint="slide" multiplier="2" offset="1"/></joint>
</robot>
