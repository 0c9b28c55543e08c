/* Writes the view halfway between two photographs: in_between LEFT.ppm RIGHT.ppm VIEW.ppm
 *
 *     cc in_between.c $(pkg-config --cflags --libs midview) -o in_between */
#include <midview/midview.h>

#include <stdio.h>
#include <stdlib.h>

static void require(int condition, const char* otherwise) {
    if (condition) return;
    fprintf(stderr, "%s\n", otherwise);
    exit(1);
}

static void check(midview_status status) {
    require(status == MIDVIEW_OK, midview_last_error());
}

/* Reads a binary 8-bit PPM. The caller frees the image's data. */
static midview_input_image read_ppm(const char* path) {
    midview_input_image image = {0};
    FILE* file = fopen(path, "rb");
    require(file && fscanf(file, "P6 %d %d 255%*c", &image.width, &image.height) == 2, "cannot read a PPM's header");
    const size_t bytes = (size_t)3 * image.width * image.height;
    void* pixels = malloc(bytes);
    require(pixels && fread(pixels, 1, bytes, file) == bytes, "cannot read a PPM's pixels");
    fclose(file);
    image.data = pixels;
    return image;
}

int main(int argc, char** argv) {
    require(argc == 4, "usage: in_between LEFT.ppm RIGHT.ppm VIEW.ppm");
    const midview_input_image left = read_ppm(argv[1]), right = read_ppm(argv[2]);
    midview_engine* engine;
    check(midview_create(&engine));
    check(midview_set(engine, "preset", "best"));
    check(midview_set_number(engine, "position", 0.5));
    check(midview_submit(engine, &left, &right, MIDVIEW_SHOT_STARTS, 0));
    free((void*)left.data);
    free((void*)right.data);

    midview_output_image view = {0};
    check(midview_view_size(engine, &view.width, &view.height));
    const size_t bytes = (size_t)3 * view.width * view.height;
    view.data = malloc(bytes);
    check(midview_read_view(engine, &view));
    midview_destroy(engine);

    FILE* file = fopen(argv[3], "wb");
    require(file && fprintf(file, "P6\n%d %d\n255\n", view.width, view.height) > 0 &&
                fwrite(view.data, 1, bytes, file) == bytes && fclose(file) == 0,
            "cannot write the view");
    free(view.data);
    return 0;
}
