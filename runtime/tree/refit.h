#ifndef GZ_TREE_REFIT_H
#define GZ_TREE_REFIT_H

#include "tree/flex.h"
#include "tree/patches.h"

typedef struct gz_refit {
  gz_patches patches;
  gz_flex flex;
} gz_refit;

#endif
