// Keeps the canvas showing the latest frame through the camera. It never waits for the server: a
// pan or a zoom redraws the frame that it has.

import {legible} from './dom.js';
import {Graticule} from './graticule.js';
import {drawCells, drawEntities, drawSelection, drawTracks, drawWatches} from './layers.js';
import {INKS} from './palette.js';
import {Projection} from './projection.js';
import {Raster} from './raster.js';

/** @typedef {import("./frame.js").Frame} Frame */

const MOST_PIXELS = 4e6;
const MOST_TRACK_NAMES = 32;

export class Painter {
  /** @type {Frame?} */
  #frame = null;
  #raster = new Raster(1, 1);
  #density = 1;
  #due = false;
  #camera;
  #level;
  #context;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./camera.js").Camera} camera
   * @param {import("./level.js").LevelLayer} level
   * @param {() => void} resized
   */
  constructor(canvas, camera, level, resized) {
    this.#camera = camera;
    this.#level = level;
    this.#context =
        /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', {alpha: false}));
    this.#resize();
    new ResizeObserver(() => {
      this.#resize();
      this.#paint();
      resized();
    }).observe(canvas);
  }

  /** @param {Frame?} frame */
  show(frame) {
    this.#frame = frame;
    this.repaint();
  }

  repaint() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.#paint();
    });
  }

  #resize() {
    const {canvas} = this.#context;
    const width = (this.#camera.width = Math.max(canvas.clientWidth, 1));
    const height = (this.#camera.height = Math.max(canvas.clientHeight, 1));
    this.#density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height)));
    canvas.width = Math.ceil(width * this.#density);
    canvas.height = Math.ceil(height * this.#density);
    this.#raster = new Raster(canvas.width, canvas.height);
  }

  #paint() {
    const raster = this.#raster;
    const frame = this.#frame;
    const to = new Projection(this.#camera, this.#density);
    this.#level.draw(raster, to);
    if (!frame) return this.#context.putImageData(raster.image, 0, 0);

    const graticule = new Graticule(to, frame.dimensions);
    graticule.drawLines(raster);
    for (const draw of [drawCells, drawTracks, drawEntities, drawWatches, drawSelection]) {
      draw(raster, to, frame);
    }
    for (const portrait of [frame.pointed, frame.pinned]) {
      if (portrait) this.#encircle(to, portrait.bound);
    }
    this.#context.putImageData(raster.image, 0, 0);

    this.#context.font = `${11 * to.density}px system-ui, sans-serif`;
    graticule.drawLabels(raster.height, (text, x, y) => this.#write(text, x, y, INKS.quiet.css));
    const gap = 8 * to.density;
    for (const {name, edges} of frame.tracks.slice(0, MOST_TRACK_NAMES)) {
      this.#write(legible(name), to.left(edges[2]) + gap, to.top(edges[3]) - gap, INKS.text.css);
    }
  }

  /** @type {(to: Projection, bound: number[]) => void} */
  #encircle(to, [x, y, radius]) {
    const inner = Math.max(radius * to.scale, 3 * to.density) + 4 * to.density;
    for (const more of [0, 0.7]) {
      this.#raster.ring(to.left(x), to.top(y), inner + more, INKS.text.pixel, 1);
    }
  }

  /** @type {(text: string, left: number, top: number, color: string) => void} */
  #write(text, left, top, color) {
    const context = this.#context;
    const unit = this.#density;
    const {width} = context.measureText(text);
    context.fillStyle = INKS.ground.css;
    context.fillRect(left - 2 * unit, top - 11 * unit, width + 4 * unit, 14 * unit);
    context.fillStyle = color;
    context.fillText(text, left, top);
  }
}
