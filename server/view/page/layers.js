// Draws each layer of a frame into a raster.

import {outlinesIn, SELECTED_STYLE, STEPS_PER_SPECK_RADIUS} from './frame.js';
import {INKS, STYLE_COLORS} from './palette.js';

/** @typedef {import("./raster.js").Raster} Raster */
/** @typedef {import("./projection.js").Projection} Projection */
/** @typedef {(raster: Raster, to: Projection, frame: import("./frame.js").Frame) => void} Layer */

// Specks are drawn smaller than they are rather than cover more pixels than this in all.
const MOST_SPECK_PIXELS = 4e6;
const LARGEST_SPECK = 64;

/** The more marks there are, the fainter each is. @type {(count: number) => number} */
const opacityAmong = (count) => Math.min(Math.max(6 / Math.sqrt(count), 0.35), 0.8);

/** The least radius at which one of so many can be made out. @type {(count: number) => number} */
const leastRadiusAmong = (count) => Math.min(Math.max(110 / Math.sqrt(count), 0.5), 3);

/**
 * Joins every `stride`th value from `first`, each an x followed by its y.
 * @param {Raster} raster @param {Projection} to @param {Float64Array} values
 * @param {{color: number, opacity: number, closed?: boolean, first?: number, stride?: number}} how
 */
function drawPath(raster, to, values, {color, opacity, closed = false, first = 0, stride = 2}) {
  for (let i = first; i < values.length - (closed ? 0 : stride); i += stride) {
    const next = (i + stride) % values.length;
    const x = to.left(values[i]);
    const y = to.top(values[i + 1]);
    raster.line(x, y, to.left(values[next]), to.top(values[next + 1]), color, opacity);
  }
}

/**
 * @type {(raster: Raster, to: Projection, section: Float64Array, included: number, opacity:
 *     number) => void}
 */
function drawOutlines(raster, to, section, included, opacity) {
  for (const {excluded, round, values} of outlinesIn(section)) {
    const color = excluded ? INKS.excluded.pixel : included;
    if (round) {
      raster.ring(to.left(values[0]), to.top(values[1]), values[2] * to.scale, color, opacity);
    } else {
      drawPath(raster, to, values, {color, opacity, closed: true});
    }
  }
}

/** @type {Layer} */
export function drawCells(raster, to, {cells, window, step}) {
  const color = INKS.cells.pixel;
  for (let i = 0; i < cells.length; i += 5) {
    const left = Math.round(to.left(window[0] + cells[i] * step));
    const bottom = Math.round(to.top(window[1] + cells[i + 1] * step));
    const right = Math.round(to.left(window[0] + cells[i + 2] * step));
    const top = Math.round(to.top(window[1] + cells[i + 3] * step));
    const opacity = Math.min(0.3 + 0.18 * cells[i + 4], 0.9);
    raster.line(left, top, right, top, color, opacity);
    raster.line(left, bottom, right + 1, bottom, color, opacity);
    raster.line(left, top, left, bottom, color, opacity);
    raster.line(right, top, right, bottom, color, opacity);
  }
}

/** @type {Layer} */
export function drawTracks(raster, to, {tracks}) {
  const color = INKS.tracks.pixel;
  for (const {edges} of tracks) {
    for (const first of [0, 2]) {
      drawPath(raster, to, edges, {color, opacity: 0.7, first, stride: 4});
    }
    drawPath(raster, to, edges.subarray(0, 4), {color, opacity: 1});  // The start line.
  }
}

/** @type {Layer} */
export function drawWatches(raster, to, frame) {
  drawOutlines(raster, to, frame.watches, INKS.watches.pixel, opacityAmong(frame.watchesShown));
}

/** @type {Layer} */
export function drawSelection(raster, to, frame) {
  drawOutlines(raster, to, frame.selection, INKS.selected.pixel, 1);
}

/** @type {Layer} */
export function drawEntities(raster, to, frame) {
  const {specks, blots, window} = frame;
  const selecting = frame.selectedCount !== null;
  const least = leastRadiusAmong(frame.entitiesShown) * to.density;
  const most = Math.min(Math.sqrt(MOST_SPECK_PIXELS / 4 / frame.entitiesShown), LARGEST_SPECK);
  const left = to.left(window[0]);
  const bottom = to.top(window[1]);
  const step = frame.step * to.scale;
  const rise = step * to.camera.up;

  // Those selected go on top, and the rest are dimmed.
  for (const selected of selecting ? [false, true] : [false]) {
    const opacity = selected ? 1 : selecting ? 0.5 : 0.9;
    const wanted = selected ? SELECTED_STYLE : 0;
    const smallest = selected ? Math.max(least, leastRadiusAmong(frame.selectedCount ?? 0)) : least;
    /** @type {(style: number) => number} */
    const colorOf = (style) => (selected ? INKS.selected.pixel : STYLE_COLORS[style]);

    for (let i = 0; i < blots.length; i += 4) {
      if ((blots[i + 3] & SELECTED_STYLE) !== wanted) continue;
      const [x, y, color] = [to.left(blots[i]), to.top(blots[i + 1]), colorOf(blots[i + 3])];
      const radius = blots[i + 2] * to.scale;
      if (radius <= most) raster.disc(x, y, radius, color, opacity / 3);
      raster.ring(x, y, radius, color, opacity);
      raster.disc(x, y, smallest, color, opacity);
    }
    for (let i = 0; i < specks.length; i += 3) {
      const style = specks[i + 2] >> 8;
      if ((style & SELECTED_STYLE) !== wanted) continue;
      const radius = (specks[i + 2] & 0xff) * STEPS_PER_SPECK_RADIUS * step;
      raster.disc(
          left + specks[i] * step,
          bottom - specks[i + 1] * rise,
          Math.max(Math.min(radius, most), smallest),
          colorOf(style),
          opacity,
      );
    }
  }
}
