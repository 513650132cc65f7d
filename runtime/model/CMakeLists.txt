# graze.rig: the C half of models. Curves are private to libgraze, so they are built again.
include(GNUInstallDirs)
file(GLOB rig_sources CONFIGURE_DEPENDS *.c ../lua/rig/*.c)
graze_add_lua_module(rig ${rig_sources} ../motion/curve.c ../motion/spline.c)
