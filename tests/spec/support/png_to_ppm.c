// Prints a PNG file as a binary PPM, whose pixels a spec can read.
#include <SDL_image.h>
#include <stdio.h>

int main(int argc, char **argv) {
  SDL_RWops *file = argc == 2 ? SDL_RWFromFile(argv[1], "rb") : NULL;
  SDL_Surface *read = file ? IMG_LoadPNG_RW(file) : NULL;
  SDL_Surface *image = read ? SDL_ConvertSurfaceFormat(read, SDL_PIXELFORMAT_RGB24, 0) : NULL;
  if (!image) {
    (void)fprintf(stderr, "png_to_ppm: %s\n", SDL_GetError());
    return 1;
  }
  printf("P6 %d %d 255\n", image->w, image->h);
  for (int row = 0; row < image->h; row++) {
    (void)fwrite((char *)image->pixels + (size_t)row * image->pitch, 3, image->w, stdout);
  }
  return 0;
}
