// The level, as square tiles that the server draws. Each is asked for once, and again only when the
// level has changed. Tiles of other scales stand in for those that have yet to come.

import {getBytes} from './api.js';
import {MAX_MAGNITUDE} from './camera.js';
import {INKS, LEVEL_COLORS} from './palette.js';

/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("./frame.js").Extent} Extent */
/** @typedef {{size: number, window: Extent}} Place `size` is its side, a power of 2. */
/** @typedef {Place & {pixels: Uint8Array, stamp: string, drawnAt: number}} Tile */

// On the screen, in CSS's pixels. A larger screen gets larger tiles, and not more than so many.
const SMALLEST_TILE = 72;
const MOST_TILES_SHOWN = 200;
const MOST_TILES_KEPT = 600;
const PREVIEW_SCALE = 4;
// How long tiles may hold up the next frame, and how soon a level that keeps changing is redrawn.
const TURN_MS = 200;
const LEAST_AGE_MS = 1500;

/** @type {(a: Extent, b: Extent) => Extent} */
const overlap =
    (a,
     b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];

/**
 * The tiles that cover an extent, from its middle out. @type {(extent: Extent, size: number) =>
 * Place[]}
 */
function placesIn([left, bottom, right, top], size) {
  /** @type {Place[]} */
  const places = [];
  for (let y = Math.floor(bottom / size) * size; y <= top; y += size) {
    for (let x = Math.floor(left / size) * size; x <= right; x += size) {
      /** @type {Extent} */
      const window = [x, y, x + size, y + size];
      if (window.every((end) => Math.abs(end) <= MAX_MAGNITUDE)) places.push({size, window});
    }
  }
  /** @type {(place: Place) => number} */
  const distance = ({window: [x, y]}) =>
      Math.hypot(2 * x + size - left - right, 2 * y + size - bottom - top);
  return places.sort((a, b) => distance(a) - distance(b));
}

/** @type {(camera: Camera) => number} */
function tileSize({width, height, scale}) {
  const least = Math.max(SMALLEST_TILE, Math.sqrt((width * height) / MOST_TILES_SHOWN));
  return 2 ** Math.ceil(Math.log2(least / scale));
}

/**
 * A level's outline lies up to a sample outside its extent.
 * @type {(extent: Extent, size: number) => Extent}
 */
function withOutline([left, bottom, right, top], size) {
  const more = size / 32;
  return [left - more, bottom - more, right + more, top + more];
}

export class LevelLayer {
  /** By window, the latest last. @type {Map<string, Tile>} */
  #tiles = new Map();
  #stamp = '';
  /** @type {Extent?} */
  #extent = null;
  // The last drawing, and what it was of.
  #drawing = new Int32Array();
  #drawn = '';

  /** Follows the level of a frame, or shows none. @param {import("./frame.js").Frame?} frame */
  follow(frame) {
    this.#extent = frame?.levelExtent ?? null;
    const stamp = frame?.levelExtent ? `${frame.epoch} ${frame.levelStamp}` : '';
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    this.#drawn = '';
    if (!stamp) this.#tiles = new Map();
  }

  /**
   * Fetches some of the tiles that the camera lacks, and says whether it did.
   * @type {(world: string, camera: Camera) => Promise<boolean>}
   */
  async fetchSome(world, camera) {
    const [tiles, stamp, start] = [this.#tiles, this.#stamp, performance.now()];
    const wanted = this.#wanted(camera);
    for (const place of wanted) {
      const key = `${place.window}`;
      const bytes = await getBytes('level', new URLSearchParams({world, window: key}));
      tiles.delete(key);
      tiles.set(key, {...place, pixels: new Uint8Array(bytes), stamp, drawnAt: performance.now()});
      if (tiles.size > MOST_TILES_KEPT) tiles.delete([...tiles.keys()][0]);
      this.#drawn = '';
      if (performance.now() > start + TURN_MS) break;
    }
    return wanted.length > 0;
  }

  /**
   * Replaces every pixel.
   * @param {import("./raster.js").Raster} raster @param {import("./projection.js").Projection} to
   */
  draw(raster, to) {
    const {pixels, width} = raster;
    const {x, y, up} = to.camera;
    const subject = `${[x, y, up, to.scale, width, pixels.length]}`;
    if (subject === this.#drawn) return pixels.set(this.#drawing);
    pixels.fill(INKS.ground.pixel);
    if (!this.#extent) return;

    // The nearer a tile is to the right scale, the later it is drawn.
    const size = tileSize(to.camera);
    /** @type {(tile: Tile) => number} */
    const misfit = (tile) => Math.abs(Math.log2(tile.size / size));
    for (const tile of [...this.#tiles.values()].sort((a, b) => misfit(b) - misfit(a))) {
      drawTile(raster, to, tile, overlap(tile.window, withOutline(this.#extent, size)));
    }
    this.#drawing = pixels.slice();
    this.#drawn = subject;
  }

  /**
   * Those never drawn, and then those out of date, oldest first. @type {(camera: Camera) =>
   * Place[]}
   */
  #wanted(camera) {
    if (!this.#extent) return [];
    const size = tileSize(camera);
    const shown = overlap(camera.window(0), withOutline(this.#extent, size));
    if (shown[0] > shown[2] || shown[1] > shown[3]) return [];
    /** @type {(place: Place) => Tile | undefined} */
    const tileAt = (place) => this.#tiles.get(`${place.window}`);
    const places = placesIn(shown, size);
    const missing = places.filter((place) => !tileAt(place));
    if (missing.length > 0) {
      const previews = placesIn(shown, size * PREVIEW_SCALE).filter((place) => !tileAt(place));
      return [...previews, ...missing];
    }
    const due = performance.now() - LEAST_AGE_MS;
    return places.flatMap((place) => tileAt(place) ?? [])
        .filter((tile) => tile.stamp !== this.#stamp && tile.drawnAt < due)
        .sort((a, b) => a.drawnAt - b.drawnAt);
  }
}

/**
 * Draws the part of a tile that is in an extent.
 * @param {import("./raster.js").Raster} raster @param {import("./projection.js").Projection} to
 * @param {Tile} tile @param {Extent} part
 */
function drawTile({pixels, width, height}, to, tile, part) {
  if (part[1] > part[3]) return;
  const side = Math.sqrt(tile.pixels.length);
  const step = side / (tile.size * to.scale);
  const [left, bottom] = [to.left(tile.window[0]), to.top(tile.window[1])];
  const ends = [to.top(part[1]), to.top(part[3])];
  const firstColumn = Math.max(Math.round(to.left(part[0])), 0);
  const endColumn = Math.min(Math.round(to.left(part[2])), width);
  const endRow = Math.min(Math.round(Math.max(...ends)), height);
  for (let v = Math.max(Math.round(Math.min(...ends)), 0); v < endRow; ++v) {
    const row = Math.min(((bottom - v - 0.5) * to.camera.up * step) | 0, side - 1) * side;
    for (let u = firstColumn; u < endColumn; ++u) {
      const column = Math.min(((u + 0.5 - left) * step) | 0, side - 1);
      pixels[v * width + u] = LEVEL_COLORS[tile.pixels[row + column]];
    }
  }
}
