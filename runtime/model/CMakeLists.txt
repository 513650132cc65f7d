# graze.rig: the C half of models. The number reader is private to libgraze, so it is built again.
include(GNUInstallDirs)
file(GLOB rig_sources CONFIGURE_DEPENDS *.c ../lua/rig/*.c)
graze_add_lua_module(rig ${rig_sources} ../mesh/formats/number.c)
