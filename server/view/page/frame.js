// Reads a frame, whose layout server/view/encoding.h states.

import {parseJson} from './api.js';

/** @typedef {[left: number, bottom: number, right: number, top: number]} Extent */

/**
 * @typedef {object} Portrait
 * @property {string} id
 * @property {string} tags
 * @property {number[]} position
 * @property {number} radius
 * @property {[x: number, y: number, radius: number]} bound
 */

/**
 * @typedef {object} Frame
 * @property {Extent} window
 * @property {number} dimensions
 * @property {number} step Of the grid, in world units.
 * @property {string} epoch
 * @property {number} version
 * @property {number} entityCount
 * @property {number} entitiesInWindow
 * @property {number} entitiesShown
 * @property {number} watchCount
 * @property {number} watchesShown
 * @property {number} trackCount
 * @property {number} obstacleCount
 * @property {number} levelStamp It changes whenever the level does.
 * @property {Extent?} levelExtent
 * @property {number?} selectedCount
 * @property {string} selectionError
 * @property {Portrait?} pointed
 * @property {Portrait?} pinned
 * @property {Uint16Array} specks x, y, and radius + 256 * style.
 * @property {Uint16Array} cells Left, bottom, right, top and height.
 * @property {Float64Array} blots
 * @property {Float64Array} watches
 * @property {Float64Array} selection
 * @property {{name: string, edges: Float64Array}[]} tracks
 */

const GRID_STEPS = 65_535;
export const STEPS_PER_SPECK_RADIUS = 4;
export const SELECTED_STYLE = 128;

/** @type {(bytes: ArrayBuffer, window: Extent, dimensions: number) => Frame} */
export function decodeFrame(bytes, window, dimensions) {
  const length = new DataView(bytes).getUint32(0, true);
  const header = parseJson(new Uint8Array(bytes, 4, length));
  const frame = {...header, window, dimensions};
  let offset = 4 + length;
  for (const [name, size] of header.sections) {
    const Values = name === 'specks' || name === 'cells' ? Uint16Array : Float64Array;
    frame[name] = new Values(bytes, offset, size / Values.BYTES_PER_ELEMENT);
    offset += size;
  }

  const edges = frame.tracks;
  let end = 0;
  frame.tracks = [];
  for (const {name, points} of header.tracks) {
    frame.tracks.push({name, edges: edges.subarray(end, end += 2 * points)});
  }
  frame.step = Math.max(window[2] - window[0], window[3] - window[1]) / GRID_STEPS;
  frame.entitiesShown = frame.specks.length / 3 + frame.blots.length / 4;
  return frame;
}

/**
 * A circle has three values, and a polygon two for each corner.
 * @param {Float64Array} section
 * @returns {Generator<{excluded: boolean, round: boolean, values: Float64Array}>}
 */
export function* outlinesIn(section) {
  for (let i = 0; i < section.length;) {
    const corners = section[i + 1];
    const end = i + 2 + (corners === 0 ? 3 : 2 * corners);
    yield {excluded: section[i] === 1, round: corners === 0, values: section.subarray(i + 2, end)};
    i = end;
  }
}
