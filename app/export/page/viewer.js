// The page's controls: the pointer, the keys and the phone's tilt move the camera, and the address's # picks the scene.
'use strict';

/** The camera moves up and down by this share of its way from side to side, since no key view saw that. */
const kVerticalShare = 0.3;
/** A pair of eyes moves by at least this share of a single camera's way, even if that takes it past the key views. */
const kLeastPairShare = 0.2;
/** The sine of the tilt that takes the camera to the end of its way. */
const kFullTilt = 0.25;
const kKeyStep = 0.125;

const element = id => document.getElementById(id);
const figures = [...document.querySelectorAll('figure')];
const displayButtons = [...element('displays').children];
const canvas = element('picture');

let painter = openPainter(canvas);
let number = 0;  // The scene that is wanted, counted from 1, or 0 for the gallery.
let scene = null;
let display = null;
let look = [0, 0];  // Each runs from -1 to 1, rightwards and downwards.
let isDrawQueued = false;

function draw() {
    isDrawQueued = false;
    if (!scene) return;
    const isPair = display === 'parallel' || display === 'crossed', width = scene.width * (isPair ? 2 : 1);
    if (canvas.width !== width || canvas.height !== scene.height) Object.assign(canvas, {width, height: scene.height});

    const reach = -scene.views[0].offset, half = display === 'view' ? 0 : scene.separation / 2;
    const x = look[0] * Math.max(reach - half, kLeastPairShare * reach), y = look[1] * kVerticalShare * reach;
    const eyes = [[x - half, y], [x + half, y]];
    if (display === 'crossed') eyes.reverse();
    if (isPair) {
        eyes.forEach((eye, index) => painter.draw(scene, index * scene.width, [eye]));
    } else {
        painter.draw(scene, 0, display === 'anaglyph' ? eyes : [eyes[0]]);
    }
}

function queueDraw() {
    if (!isDrawQueued) requestAnimationFrame(draw);
    isDrawQueued = true;
}

function lookFrom(x, y) {
    look = [x, y].map(value => Math.min(Math.max(value, -1), 1));
    queueDraw();
}

function chooseDisplay(name) {
    const button = displayButtons.find(button => button.value === name);
    display = button.hidden ? 'view' : name;
    for (const each of displayButtons) each.setAttribute('aria-pressed', each.value === display);
    queueDraw();
}

// Scenes

function decode(address) {
    return new Promise((resolve, reject) => {
        const image = Object.assign(new Image(), {onload: () => resolve(image), onerror: reject, src: address});
    });
}

async function readScene(figure) {
    const read = JSON.parse(figure.querySelector('script').textContent);
    await Promise.all(read.views.map(async view => {
        [view.colour, view.nearness] = await Promise.all([decode(view.colour), decode(view.nearness)]);
    }));
    // Converging shifts the outer views sideways, and the margin hides the strips that they then lack.
    const {width, height} = read.views[0].colour;
    const margin = Math.min(Math.ceil(Math.abs(read.convergence * read.views[0].offset)), Math.floor(width / 3));
    return {...read, margin, width: width - 2 * margin, height};
}

async function followAddress() {
    const wanted = number = figures.length === 1 ? 1 : Number(location.hash.slice(1));
    const figure = figures[wanted - 1];
    const read = figure ? await readScene(figure) : null;
    if (wanted !== number) return;
    scene = read;
    element('gallery').hidden = Boolean(scene);
    element('viewer').hidden = !scene;
    if (!scene) return;
    element('name').textContent = figure.querySelector('span').textContent;
    painter.load(scene);
    chooseDisplay(display || scene.display);
    draw();
}

function step(scenes) {
    if (scene && figures.length > 1)
        location.replace(`#${(number - 1 + scenes + figures.length) % figures.length + 1}`);
}

// Tilting

let restingNormal = null;  // The direction in the world from which the screen is taken to be watched.

/** Moves the camera to where the eye lies as seen from the screen. Euler's angles would jump on an upright phone. */
function followTilt({alpha, beta, gamma}) {
    if (beta === null || gamma === null) return;
    const turn = screen.orientation ? screen.orientation.angle : window.orientation || 0;
    const toWorld = new DOMMatrix().rotate(0, 0, alpha || 0).rotate(beta, 0, 0).rotate(0, gamma, 0).rotate(0, 0, -turn);
    restingNormal = restingNormal || toWorld.transformPoint({z: 1});
    const eye = toWorld.inverse().transformPoint(restingNormal);
    lookFrom(eye.x / kFullTilt, -eye.y / kFullTilt);
    // A tilt past the end takes the resting direction along, so the picture follows as soon as the phone turns back.
    const [x, y] = [look[0] * kFullTilt, -look[1] * kFullTilt];
    restingNormal = toWorld.transformPoint({x, y, z: Math.sqrt(1 - x * x - y * y)});
}

// Events

let isTouched = false;
for (const type of ['pointerdown', 'pointermove']) {
    element('stage').addEventListener(type, event => {
        const box = element('stage').getBoundingClientRect();
        isTouched = event.pointerType === 'touch';
        lookFrom(2 * (event.clientX - box.left) / box.width - 1, 2 * (event.clientY - box.top) / box.height - 1);
    });
}
for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => isTouched = false);
addEventListener('deviceorientation', event => isTouched || followTilt(event));

addEventListener('keydown', event => {
    const action = {
        ArrowLeft: () => lookFrom(look[0] - kKeyStep, look[1]),
        ArrowRight: () => lookFrom(look[0] + kKeyStep, look[1]),
        ArrowUp: () => lookFrom(look[0], look[1] - kKeyStep),
        ArrowDown: () => lookFrom(look[0], look[1] + kKeyStep),
        PageUp: () => step(-1),
        PageDown: () => step(1),
        Escape: () => element('all').click(),
    }[event.key];
    if (scene && action && !event.altKey && !event.metaKey) action();
});

for (const button of displayButtons) {
    button.hidden = button.value === 'anaglyph' && painter instanceof PlainPainter;
    button.onclick = () => chooseDisplay(button.value);
}
element('browsing').hidden = figures.length === 1;
element('all').onclick = () => location.hash = '';
element('previous').onclick = () => step(-1);
element('next').onclick = () => step(1);

// Safari tells the tilt only after it has asked the user, which a page may have it do only from a tap.
element('tilt').hidden = !(navigator.maxTouchPoints > 0 && window.DeviceOrientationEvent?.requestPermission);
element('tilt').onclick = () => DeviceOrientationEvent.requestPermission().finally(() => element('tilt').hidden = true);

// A phone takes the context away from a page in the background.
canvas.addEventListener('webglcontextlost', event => event.preventDefault());
canvas.addEventListener('webglcontextrestored', () => {
    painter = openPainter(canvas);
    followAddress();
});

addEventListener('hashchange', followAddress);
followAddress();
