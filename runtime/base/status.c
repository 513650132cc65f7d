#include "base/status.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
  MESSAGE_SIZE = 2048
};

static _Thread_local char last_error[MESSAGE_SIZE];
static atomic_bool interrupt_requested;

const char *graze_version(void) {
  return GRAZE_VERSION;
}

const char *graze_last_error(void) {
  return last_error;
}

graze_status graze_fail(graze_status status, const char *format, ...) {
  // Formatted apart, because an argument may be the previous message.
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(last_error, message, strlen(message) + 1);
  return status;
}

void graze_set_interrupted(bool interrupted) {
  atomic_store_explicit(&interrupt_requested, interrupted, memory_order_relaxed);
}

graze_status gz_check_interrupt(void) {
  if (atomic_load_explicit(&interrupt_requested, memory_order_relaxed)) {
    return graze_fail(GRAZE_ERROR_INTERRUPTED, "interrupted");
  }
  return GRAZE_OK;
}
