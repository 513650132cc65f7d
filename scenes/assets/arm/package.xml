<package format="3"><name>cell_arm</name></package>
