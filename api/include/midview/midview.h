/* Midview's library in plain C, for other languages and for plug-ins. It needs C99.
 *
 * Each function does what the member of midview::Engine with the same name does, so midview.hpp and docs/library.md
 * describe it. No exception leaves a function. Releases 1.x only add to this header, and its structs keep their fields.
 */
#ifndef MIDVIEW_MIDVIEW_H
#define MIDVIEW_MIDVIEW_H

#include <stddef.h>

#define MIDVIEW_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The enumerations are passed as `int`, so that their size does not depend on the compiler. */
typedef int midview_status;
enum { MIDVIEW_OK, MIDVIEW_FAILURE, MIDVIEW_INVALID_CALL, MIDVIEW_OUT_OF_MEMORY, MIDVIEW_DEVICE_LOST };

typedef int midview_pixel_format;
enum { MIDVIEW_RGB8, MIDVIEW_BGR8, MIDVIEW_RGBA8, MIDVIEW_BGRA8, MIDVIEW_GREY8 };

typedef int midview_location;
enum { MIDVIEW_IN_HOST_MEMORY, MIDVIEW_IN_CUDA_MEMORY };

typedef int midview_eye;
enum { MIDVIEW_LEFT_EYE, MIDVIEW_RIGHT_EYE };

typedef int midview_shot;
enum { MIDVIEW_SHOT_STARTS, MIDVIEW_SHOT_CONTINUES, MIDVIEW_SHOT_DETECT };

typedef int midview_message_level;
enum { MIDVIEW_NOTICE, MIDVIEW_WARNING };

/* The fields of every kind of image default to 0: RGB rows that lie end to end in host memory. */
typedef struct midview_input_image {
    const void* data;
    int width;
    int height;
    midview_pixel_format format;
    ptrdiff_t stride; /* Bytes from one row to the next. */
    midview_location location;
    void* stream; /* A cudaStream_t, for an image in CUDA memory. */
} midview_input_image;

typedef struct midview_output_image {
    void* data;
    int width;
    int height;
    midview_pixel_format format;
    ptrdiff_t stride;
    midview_location location;
    void* stream;
} midview_output_image;

typedef struct midview_disparity_image {
    float* data;
    int width;
    int height;
    ptrdiff_t stride; /* Bytes, not floats. */
    midview_location location;
    void* stream;
} midview_disparity_image;

typedef struct midview_input_disparity {
    const float* data;
    int width;
    int height;
    ptrdiff_t stride;
    midview_location location;
    void* stream;
} midview_input_disparity;

typedef struct midview_engine midview_engine;

/* `text` is valid during the call only. */
typedef void (*midview_message_handler)(midview_message_level level, const char* text, void* context);

MIDVIEW_C_API const char* midview_version(void);

/* Returns the cause of the calling thread's latest failure, or "". It is valid until that thread's next failure. */
MIDVIEW_C_API const char* midview_last_error(void);

/* On failure, `*engine` is null. */
MIDVIEW_C_API midview_status midview_create(midview_engine** engine);
/* A null engine is ignored. */
MIDVIEW_C_API void midview_destroy(midview_engine* engine);

/* The handler gets `context` with each message. A null handler drops the messages. */
MIDVIEW_C_API midview_status midview_set_message_handler(midview_engine* engine, midview_message_handler handler,
                                                         void* context);

MIDVIEW_C_API midview_status midview_set(midview_engine* engine, const char* key, const char* value);
MIDVIEW_C_API midview_status midview_set_number(midview_engine* engine, const char* key, double value);
/* `*value` is valid until the calling thread's next midview_get(). */
MIDVIEW_C_API midview_status midview_get(const midview_engine* engine, const char* key, const char** value);
MIDVIEW_C_API midview_status midview_load_settings(midview_engine* engine, const char* path);

MIDVIEW_C_API midview_status midview_cuda_device(midview_engine* engine, int* index);

MIDVIEW_C_API midview_status midview_submit(midview_engine* engine, const midview_input_image* left,
                                            const midview_input_image* right, midview_shot shot, double seconds);
MIDVIEW_C_API midview_status midview_submit_packed(midview_engine* engine, const midview_input_image* both,
                                                   midview_shot shot, double seconds);
MIDVIEW_C_API midview_status midview_submit_cameras(midview_engine* engine, const midview_input_image* cameras,
                                                    int count, int columns, midview_shot shot, double seconds);
MIDVIEW_C_API midview_status midview_submit_disparity(midview_engine* engine, const midview_input_disparity* map,
                                                      midview_eye eye);

MIDVIEW_C_API midview_status midview_eye_size(const midview_engine* engine, int* width, int* height);
MIDVIEW_C_API midview_status midview_read_disparity(midview_engine* engine, const midview_disparity_image* to,
                                                    midview_eye eye);
MIDVIEW_C_API midview_status midview_read_confidence(midview_engine* engine, const midview_output_image* to,
                                                     midview_eye eye);
/* `*json` is valid until the calling thread's next midview_rig_report(). */
MIDVIEW_C_API midview_status midview_rig_report(midview_engine* engine, const char** json);

MIDVIEW_C_API midview_status midview_view_size(midview_engine* engine, int* width, int* height);
MIDVIEW_C_API midview_status midview_read_view(midview_engine* engine, const midview_output_image* to);
MIDVIEW_C_API midview_status midview_read_occlusions(midview_engine* engine, const midview_output_image* to);

MIDVIEW_C_API midview_status midview_time_stages(midview_engine* engine, int on);
/* `*json` is valid until the calling thread's next midview_stage_times(). */
MIDVIEW_C_API midview_status midview_stage_times(midview_engine* engine, const char** json);

#ifdef __cplusplus
}
#endif

#endif
