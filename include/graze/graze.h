/// All of libgraze's interface.
#ifndef GRAZE_GRAZE_H
#define GRAZE_GRAZE_H

#include "graze/body.h"
#include "graze/contact.h"
#include "graze/core.h"
#include "graze/deform.h"
#include "graze/grid.h"
#include "graze/mesh.h"
#include "graze/model.h"
#include "graze/motion.h"
#include "graze/pose.h"
#include "graze/refit.h"
#include "graze/regions.h"
#include "graze/study.h"
#include "graze/tree.h"
#include "graze/world.h"

#endif
