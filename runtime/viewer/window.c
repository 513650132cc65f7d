#include "viewer/window.h"

#include <SDL_image.h>
#include <SDL_syswm.h>

enum {
  FINE_SAMPLES = 4,
  PLAIN_DOTS_PER_INCH = 96,
  LEAST_WIDTH = 320,
  LEAST_HEIGHT = 200,
};

void gz_window_close(gz_window *window) {
  if (window->context) {
    SDL_GL_DeleteContext(window->context);
  }
  if (window->handle) {
    SDL_DestroyWindow(window->handle);
  }
  window->context = window->handle = NULL;
  SDL_Quit();
}

/// With no display SDL falls back on a driver that shows nothing.
static bool has_display(void) {
  static const char *const blind[] = {"offscreen", "dummy", "evdev"};
  for (size_t i = 0; i < GZ_COUNT_OF(blind); i++) {
    if (SDL_strcasecmp(SDL_GetCurrentVideoDriver(), blind[i]) == 0) {
      return false;
    }
  }
  return true;
}

/// Otherwise SDL would try each driver, some of which complain, and one takes over the console.
static bool names_display(void) {
  return SDL_getenv("DISPLAY") || SDL_getenv("WAYLAND_DISPLAY") || SDL_getenv("SDL_VIDEODRIVER");
}

/// A NULL `driver` leaves the choice to SDL.
static graze_status open_video(gz_window *window, const char *driver) {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  if (driver) {
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, driver, SDL_HINT_OVERRIDE);
  }
  if ((window->visible && !names_display()) || SDL_Init(SDL_INIT_VIDEO) != 0 ||
      (window->visible && !has_display())) {
    return graze_fail(GRAZE_ERROR_FILE, "there is no display");
  }
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
  bool visible = window->visible;
  Uint32 flags = visible ? SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI : SDL_WINDOW_HIDDEN;
  window->handle = SDL_CreateWindow("graze", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                    visible ? window->width : 1, visible ? window->height : 1,
                                    flags | SDL_WINDOW_OPENGL);
  window->context = window->handle ? SDL_GL_CreateContext(window->handle) : NULL;
  if (!window->context) {
    return graze_fail(GRAZE_ERROR_FILE, "cannot start OpenGL 3.3: %s", SDL_GetError());
  }
  if (visible) {
    SDL_SetWindowMinimumSize(window->handle, LEAST_WIDTH, LEAST_HEIGHT);
    SDL_GL_SetSwapInterval(1);
  }
  return GRAZE_OK;
}

graze_status gz_window_open(int width, int height, bool visible, gz_window *window) {
  if (SDL_WasInit(SDL_INIT_VIDEO)) {
    return graze_fail(GRAZE_ERROR_BUSY, "a window is already open");
  }
  *window = (gz_window){.visible = visible, .width = width, .height = height};
  graze_status status = open_video(window, visible ? NULL : "offscreen");
  if (status != GRAZE_OK && !visible) {
    // Without EGL, a hidden window will do if there is a display.
    gz_window_close(window);
    status = open_video(window, NULL);
  }
  if (status != GRAZE_OK) {
    gz_window_close(window);
  }
  return status;
}

void gz_window_size(const gz_window *window, int *width, int *height) {
  *width = window->width;
  *height = window->height;
  if (window->visible) {
    SDL_GL_GetDrawableSize(window->handle, width, height);
  }
}

/// X11 has no points, and its desktops give their scale as the resource Xft.dpi. SDL's dots to the
/// inch are the monitor's own, whatever the user has chosen.
static double x11_scale(SDL_Window *handle) {
  int dots = 0;
#ifdef SDL_VIDEO_DRIVER_X11
  SDL_SysWMinfo info;
  SDL_VERSION(&info.version);
  if (SDL_GetWindowWMInfo(handle, &info) && info.subsystem == SDL_SYSWM_X11) {
    const char *setting = XGetDefault(info.info.x11.display, "Xft", "dpi");
    dots = setting ? SDL_atoi(setting) : 0;
  }
#else
  (void)handle;
#endif
  return dots > 0 ? (double)dots / PLAIN_DOTS_PER_INCH : 1;
}

double gz_window_scale(const gz_window *window) {
  if (!window->visible) {
    return 0;
  }
  int pixels, points;
  SDL_GL_GetDrawableSize(window->handle, &pixels, NULL);
  SDL_GetWindowSize(window->handle, &points, NULL);
  return (double)pixels / points * x11_scale(window->handle);
}

graze_status gz_window_begin(gz_window *window, int width, int height, bool fine,
                             gz_color background) {
  if (fine || !window->visible) {
    GZ_TRY(gz_target_bind(&window->picture, width, height, 0));
  } else {
    glBindFramebuffer(GL_FRAMEBUFFER, 0); // a software renderer is slow to copy
  }
  if (fine) {
    GZ_TRY(gz_target_bind(&window->multisampled, width, height, FINE_SAMPLES));
  }
  window->fine = fine;
  glClearColor(gz_color_channel(background, 0), gz_color_channel(background, 1),
               gz_color_channel(background, 2), 1);
  glDepthMask(GL_TRUE);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  return GRAZE_OK;
}

graze_status gz_window_end(gz_window *window) {
  if (window->fine) {
    gz_target_copy(&window->multisampled, window->picture.framebuffer);
  }
  if (window->fine && window->visible) {
    gz_target_copy(&window->picture, 0);
  }
  if (window->visible) {
    SDL_GL_SwapWindow(window->handle);
  } else {
    glFinish();
  }
  return gz_gl_check();
}

size_t gz_window_png_bound(const gz_window *window) {
  return (size_t)window->picture.width * window->picture.height * 4 + 65536;
}

graze_status gz_window_png(gz_window *window, void *bytes, size_t *size) {
  int width = window->picture.width, height = window->picture.height;
  SDL_Surface *image = SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_RGB24);
  if (!image) {
    return gz_out_of_memory();
  }
  glBindFramebuffer(GL_READ_FRAMEBUFFER, window->picture.framebuffer);
  for (int row = 0; row < height; row++) {
    glReadPixels(0, height - 1 - row, width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                 (char *)image->pixels + (size_t)row * image->pitch);
  }
  SDL_RWops *file = SDL_RWFromMem(bytes, (int)gz_window_png_bound(window));
  graze_status status = gz_gl_check();
  if (!file || IMG_SavePNG_RW(image, file, 0) != 0) {
    status = graze_fail(GRAZE_ERROR_FILE, "cannot encode the picture: %s", SDL_GetError());
  }
  if (file) {
    *size = (size_t)SDL_RWtell(file);
    SDL_RWclose(file);
  }
  SDL_FreeSurface(image);
  return status;
}

static void hold_pointer(gz_window *window, int x, int y) {
  int pixels, points;
  SDL_GL_GetDrawableSize(window->handle, &pixels, NULL);
  SDL_GetWindowSize(window->handle, &points, NULL);
  window->held.x = (double)x * pixels / points;
  window->held.y = (double)y * pixels / points;
}

/// SDL's own record of these is that of the newest event, which may be far down the queue.
static void track(gz_window *window, const SDL_Event *event) {
  if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) {
    window->held.shift = event->key.keysym.mod & KMOD_SHIFT;
    window->held.control = event->key.keysym.mod & KMOD_CTRL;
  } else if (event->type == SDL_MOUSEMOTION) {
    hold_pointer(window, event->motion.x, event->motion.y);
  } else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP) {
    hold_pointer(window, event->button.x, event->button.y);
  }
}

/// False for an event of no interest.
static bool translate(const SDL_Event *event, gz_input *input) {
  switch (event->type) {
  case SDL_QUIT:
    input->type = GZ_INPUT_QUIT;
    return true;
  case SDL_WINDOWEVENT:
    input->type = GZ_INPUT_EXPOSE;
    return event->window.event == SDL_WINDOWEVENT_EXPOSED ||
           event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
  case SDL_KEYDOWN:
    input->type = GZ_INPUT_KEY;
    input->repeated = event->key.repeat;
    SDL_strlcpy(input->text, SDL_GetKeyName(event->key.keysym.sym), sizeof input->text);
    SDL_strlcpy(input->place, SDL_GetScancodeName(event->key.keysym.scancode), sizeof input->place);
    return true;
  case SDL_TEXTINPUT:
    input->type = GZ_INPUT_TEXT;
    SDL_strlcpy(input->text, event->text.text, sizeof input->text);
    return true;
  case SDL_MOUSEBUTTONDOWN:
  case SDL_MOUSEBUTTONUP:
    input->type = event->type == SDL_MOUSEBUTTONDOWN ? GZ_INPUT_PRESS : GZ_INPUT_RELEASE;
    input->button = event->button.button;
    input->clicks = event->button.clicks;
    return true;
  case SDL_MOUSEMOTION:
    input->type = GZ_INPUT_MOVE;
    return true;
  case SDL_MOUSEWHEEL:
    input->type = GZ_INPUT_WHEEL;
    input->turn = event->wheel.preciseY;
    return true;
  default:
    return false;
  }
}

bool gz_window_input(gz_window *window, double seconds, gz_input *input) {
  SDL_Event event;
  while (SDL_WaitEventTimeout(&event, (int)(seconds * 1000))) {
    track(window, &event);
    *input = window->held;
    if (translate(&event, input)) {
      return true;
    }
  }
  return false;
}
