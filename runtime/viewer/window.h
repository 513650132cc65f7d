// A window with an OpenGL 3.3 context, or the same with no display. A fine picture is drawn into a
// framebuffer of its own, so both give the same pixels. One may be open at a time.
#ifndef GZ_VIEWER_WINDOW_H
#define GZ_VIEWER_WINDOW_H

#include <SDL.h>

#include "viewer/gl.h"

typedef enum gz_input_type {
  GZ_INPUT_QUIT,
  GZ_INPUT_EXPOSE, ///< the window needs drawing, perhaps at a new size
  GZ_INPUT_KEY,
  GZ_INPUT_TEXT,
  GZ_INPUT_PRESS,
  GZ_INPUT_RELEASE,
  GZ_INPUT_MOVE,
  GZ_INPUT_WHEEL,
} gz_input_type;

typedef struct gz_input {
  gz_input_type type;
  char text[32];  ///< a key's name, or what was typed
  char place[32]; ///< the name that a US keyboard has for the key in that place
  double x, y;    ///< where the pointer is, in pixels
  int button;     ///< 1 left, 2 middle, 3 right
  int clicks;
  double turn; ///< of the wheel, away from the user
  bool shift, control;
  bool repeated; ///< a key that is being held down
} gz_input;

typedef struct gz_window {
  SDL_Window *handle; ///< NULL once it is closed
  SDL_GLContext context;
  bool visible, fine;
  int width, height; ///< of a window that is not visible
  gz_target picture, multisampled;
  gz_input held; ///< the pointer and the modifiers, as the inputs so far have left them
} gz_window;

graze_status gz_window_open(int width, int height, bool visible, gz_window *window);
/// Frees every OpenGL object too.
void gz_window_close(gz_window *window);

/// In pixels.
void gz_window_size(const gz_window *window, int *width, int *height);

/// The display's pixels to a point, or 0 for a window that is not visible.
double gz_window_scale(const gz_window *window);

/// Starts a picture. A `fine` one is multisampled.
graze_status gz_window_begin(gz_window *window, int width, int height, bool fine,
                             gz_color background);
/// Finishes it, and shows it if the window is visible.
graze_status gz_window_end(gz_window *window);

/// Room enough for the last picture as a PNG file. In a visible window, that is the last fine one.
size_t gz_window_png_bound(const gz_window *window);
graze_status gz_window_png(gz_window *window, void *bytes, size_t *size);

/// The next input, or false if none comes within `seconds`.
bool gz_window_input(gz_window *window, double seconds, gz_input *input);

#endif
