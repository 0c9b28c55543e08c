// The two ways of drawing a scene on the canvas. A scene is the JSON of page_file.cpp with its pictures decoded, and
// with the `width` and `height` of what is shown and the `margin` that is cropped from each side. A camera is [x, y],
// in baselines from the resting viewpoint.
'use strict';

/** Interpolates between the key views with view.frag. */
class GlPainter {
    constructor(gl) {
        this.gl = gl;
        this.program = gl.createProgram();
        for (const [type, id] of [[gl.VERTEX_SHADER, 'vertex-shader'], [gl.FRAGMENT_SHADER, 'fragment-shader']]) {
            const shader = gl.createShader(type);
            gl.shaderSource(shader, document.getElementById(id).textContent);
            gl.compileShader(shader);
            gl.attachShader(this.program, shader);
        }
        gl.linkProgram(this.program);
        gl.useProgram(this.program);
        gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
        ['colours', 'nearnesses'].forEach((name, unit) => {
            gl.activeTexture(gl.TEXTURE0 + unit);
            gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
            gl.texParameteri(gl.TEXTURE_2D_ARRAY, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
            gl.uniform1i(this.uniform(name), unit);
        });
    }

    uniform(name) { return this.gl.getUniformLocation(this.program, name); }

    upload(unit, storage, format, images) {
        const gl = this.gl, {width, height} = images[0];
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.texImage3D(gl.TEXTURE_2D_ARRAY, 0, storage, width, height, images.length, 0, format, gl.UNSIGNED_BYTE, null);
        images.forEach(
            (image, layer) => gl.texSubImage3D(
                gl.TEXTURE_2D_ARRAY, 0, 0, 0, layer, width, height, 1, format, gl.UNSIGNED_BYTE, image));
    }

    load(scene) {
        const gl = this.gl, views = scene.views;
        this.upload(0, gl.RGBA8, gl.RGBA, views.map(view => view.colour));
        this.upload(1, gl.R8, gl.RED, views.map(view => view.nearness));
        gl.uniform2fv(this.uniform('disparityEnds'), views.flatMap(view => [view.far, view.near]));
        gl.uniform2f(this.uniform('offsetEnds'), views[0].offset, views[views.length - 1].offset);
        gl.uniform1f(this.uniform('convergence'), scene.convergence);
        gl.uniform1f(this.uniform('margin'), scene.margin);
        gl.uniformMatrix3fv(this.uniform('anaglyph'), true, scene.anaglyph.flat());
    }

    /** Draws the view of one camera, or the anaglyph of two, with its left edge at `x`. */
    draw(scene, x, cameras) {
        const gl = this.gl;
        gl.viewport(x, 0, scene.width, scene.height);
        gl.uniform2fv(this.uniform('cameras'), cameras.flat());
        gl.uniform1i(this.uniform('isAnaglyph'), cameras.length === 2);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
}

/** Shows the nearest key view, in a browser without WebGL 2. It makes no anaglyph. */
class PlainPainter {
    constructor(context) { this.context = context; }

    load() {}

    draw(scene, x, [[offset]]) {
        const distance = view => Math.abs(view.offset - offset);
        const view = scene.views.reduce((best, other) => distance(other) < distance(best) ? other : best);
        const left = scene.margin - Math.round(scene.convergence * view.offset);
        this.context.drawImage(view.colour, left, 0, scene.width, scene.height, x, 0, scene.width, scene.height);
    }
}

function openPainter(canvas) {
    // The drawing buffer is preserved so that the browser's menu can save the picture.
    const gl = canvas.getContext('webgl2', {alpha: false, antialias: false, depth: false, preserveDrawingBuffer: true});
    return gl ? new GlPainter(gl) : new PlainPainter(canvas.getContext('2d'));
}
