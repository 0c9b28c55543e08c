#version 300 es
// Draws a view from the two key views beside it, by backward warping. Each pixel marches along its ray from near to far
// until it meets the surface that a key view's disparity map describes. Places are in the key views' pixels, and a
// camera is in baselines from the resting viewpoint, rightwards and downwards.
precision highp float;
precision highp sampler2DArray;

uniform sampler2DArray colours;
uniform sampler2DArray nearnesses;
uniform vec2 disparityEnds[9];  // Each key view's disparities at nearness 0 and 1.
uniform vec2 offsetEnds;        // The cameras of the first and the last key view.
uniform float convergence;
uniform float margin;  // The pixels that are cropped from each side.
uniform vec2 cameras[2];
uniform bool isAnaglyph;
uniform mat3 anaglyph[2];

in vec2 place;
out vec4 pixel;

const int kMostSteps = 96;

ivec3 texel(ivec2 at, int view) {
    return ivec3(clamp(at, ivec2(0), textureSize(colours, 0).xy - 1), view);
}

float disparityAt(vec2 at, int view) {
    return mix(disparityEnds[view].x, disparityEnds[view].y, texelFetch(nearnesses, texel(ivec2(floor(at)), view), 0).r);
}

vec4 catmullRom(float t) {
    return vec4(((2.0 - t) * t - 1.0) * t, (3.0 * t - 5.0) * t * t + 2.0, ((4.0 - 3.0 * t) * t + 1.0) * t, (t - 1.0) * t * t) / 2.0;
}

// Bilinear filtering would make the picture pulse between sharp at a key view and soft between two.
vec3 colourAt(vec2 at, int view) {
    vec2 corner = floor(at - 0.5);
    vec4 across = catmullRom(at.x - 0.5 - corner.x);
    vec4 down = catmullRom(at.y - 0.5 - corner.y);
    vec3 sum = vec3(0.0);
    for (int y = 0; y < 4; ++y) {
        for (int x = 0; x < 4; ++x) {
            sum += across[x] * down[y] * texelFetch(colours, texel(ivec2(corner) + ivec2(x, y) - 1, view), 0).rgb;
        }
    }
    return sum;
}

// Returns the colour that a key view has for the pixel `at` of a camera that lies `baseline` from it. Alpha is 1, or
// nearly 0 in a disocclusion, which takes the colour of the background beside it.
vec4 warp(vec2 at, vec2 baseline, int view) {
    float reach = length(baseline) * (disparityEnds[view].y - disparityEnds[view].x);
    int steps = clamp(int(ceil(reach)), 1, kMostSteps);
    float tolerance = 0.75 * max(reach / float(steps), 1.0);
    vec2 background = at + baseline * disparityEnds[view].y;
    for (int index = 0; index <= steps; ++index) {
        float disparity = mix(disparityEnds[view].y, disparityEnds[view].x, float(index) / float(steps));
        vec2 source = at + baseline * disparity;
        float surface = disparityAt(source, view);
        if (abs(surface - disparity) * length(baseline) <= tolerance) {
            source = at + baseline * surface;
            bool inside = source.x >= 0.0 && source.x <= float(textureSize(colours, 0).x);
            return vec4(colourAt(source, view), inside ? 1.0 : 0.001);
        }
        if (surface < disparity) background = source;
    }
    return vec4(colourAt(background, view), 0.001);
}

vec3 viewFrom(vec2 camera) {
    ivec3 size = textureSize(colours, 0);
    vec2 at = vec2(margin, 0.0) + place * vec2(float(size.x) - 2.0 * margin, size.y) - convergence * camera;
    float spacing = max((offsetEnds.y - offsetEnds.x) / float(size.z - 1), 1e-6);
    float between = (camera.x - offsetEnds.x) / spacing;
    int left = clamp(int(floor(between)), 0, size.z - 2);
    float share = clamp(between - float(left), 0.0, 1.0);
    vec2 baseline = camera - vec2(offsetEnds.x + float(left) * spacing, 0.0);
    vec4 first = warp(at, baseline, left);
    vec4 second = warp(at, baseline - vec2(spacing, 0.0), left + 1);
    vec2 weights = vec2(first.a * (1.0 - share), second.a * share);
    return clamp(mix(first.rgb, second.rgb, weights.y / (weights.x + weights.y)), 0.0, 1.0);
}

// An eye's part of Dubois's anaglyph, in linear light.
vec3 eyeTerm(int eye) {
    vec3 encoded = viewFrom(cameras[eye]);
    vec3 light = mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
    return clamp(anaglyph[eye] * light, 0.0, 1.0);
}

void main() {
    if (isAnaglyph) {
        vec3 light = min(eyeTerm(0) + eyeTerm(1), 1.0);
        pixel = vec4(mix(light * 12.92, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light)), 1.0);
    } else {
        pixel = vec4(viewFrom(cameras[0]), 1.0);
    }
}
