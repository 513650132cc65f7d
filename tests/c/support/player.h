// Plays any bytes as a sequence of world calls, and holds each step to brute force. It aborts on a
// wrong answer and needs no cmocka, so the fuzzer shares it with the tests.
#ifndef TESTS_SUPPORT_PLAYER_H
#define TESTS_SUPPORT_PLAYER_H

#include "graze/graze.h"

typedef struct play_options {
  int threads;
  double cell_size;
  bool audited; ///< hold each step to brute force
} play_options;

typedef struct play_result {
  uint64_t digest; ///< of every event and answer
  uint64_t events[GRAZE_EVENT_CLEAR + 1];
  uint64_t retries; ///< a call that runs out of memory is made again
} play_result;

play_result play_calls(const uint8_t *bytes, size_t size, play_options options);

// The rest is between player.c and audit.c.

enum {
  PLAYER_BODIES = 96, ///< in all
  PLAYER_RULES = 12,
  PLAYER_MESHES = 6,
  PLAYER_KEPT = 4,
};

typedef struct player_rule {
  graze_event_type about; ///< enter for an allowance, near for a clearance, or stay
  graze_selector a, b;
  double length, from, to;
} player_rule;

typedef struct player {
  const uint8_t *bytes;
  size_t left;
  play_options options;
  play_result result;
  graze_world_def def;
  graze_world *world;
  graze_mesh *meshes[PLAYER_MESHES];
  graze_contact *kept[PLAYER_KEPT];
  graze_body_id bodies[PLAYER_BODIES]; ///< in spawn order
  int body_count;
  player_rule rules[PLAYER_RULES];
  int rule_count;
  // As the events so far have it.
  bool in_contact[PLAYER_BODIES][PLAYER_BODIES];
  int8_t breaches[PLAYER_BODIES][PLAYER_BODIES];
} player;

/// Makes the call until it does not run out of memory, and leaves its status in `status`.
#define PLAY(p, status, call)                                                                      \
  while (((status) = (call)) == GRAZE_ERROR_MEMORY) {                                              \
    (p)->result.retries++;                                                                         \
  }

/// The same for a call that must succeed.
#define PLAY_OK(p, call)                                                                           \
  do {                                                                                             \
    graze_status played;                                                                           \
    PLAY(p, played, call)                                                                          \
    REQUIRE(played == GRAZE_OK);                                                                   \
  } while (0)

#define REQUIRE(condition) ((condition) ? (void)0 : player_abort(#condition, __FILE__, __LINE__))

_Noreturn void player_abort(const char *condition, const char *file, int line);

void player_digest(player *p, const void *bytes, size_t size);
void player_digest_contact(player *p, graze_contact *contact);

/// Follows the last step's events, and if the play is audited, checks where they lead.
void audit_step(player *p);

#endif
