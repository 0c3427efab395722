// Which part of the plane is on the screen. Pixels are CSS's, from the top left.

/** @typedef {import("./frame.js").Extent} Extent */

export const MAX_MAGNITUDE = 1e15;
const SMALLEST_PIXEL = 1e-9;
// A pixel stays several roundings wide, however far from the origin it is.
const SMALLEST_RELATIVE_PIXEL = 1e-15;

/** @type {(value: number) => number} */
const withinWorld = (value) => Math.min(Math.max(value, -MAX_MAGNITUDE), MAX_MAGNITUDE);

export class Camera {
  x = 0;
  y = 0;
  scale = 1;  // Pixels to a world unit.
  width = 1;
  height = 1;
  up = 1;  // Or -1, if the second axis points down the screen.

  /** @type {(left: number, top: number) => [number, number]} */
  toWorld(left, top) {
    return [
      withinWorld(this.x + (left - this.width / 2) / this.scale),
      withinWorld(this.y - (this.up * (top - this.height / 2)) / this.scale),
    ];
  }

  /**
   * What is on the screen, and this share of it again on each side.
   * @type {(margin: number) => Extent}
   */
  window(margin) {
    const [across, down] = [this.width * margin, this.height * margin];
    const [left, bottom] = this.toWorld(-across, this.height + down);
    const [right, top] = this.toWorld(this.width + across, -down);
    return [left, Math.min(bottom, top), right, Math.max(bottom, top)];
  }

  /** Drags the world by so many pixels. @type {(right: number, down: number) => void} */
  pan(right, down) {
    [this.x, this.y] = this.toWorld(this.width / 2 - right, this.height / 2 - down);
    this.#setScale(this.scale);
  }

  /** Keeps what is under the given pixel in place. @param {number} factor */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    [this.x, this.y] = this.toWorld(left, top);
    this.#setScale(this.scale * factor);
    this.pan(left - this.width / 2, top - this.height / 2);
  }

  /** @param {Extent} extent */
  fit([left, bottom, right, top]) {
    this.x = withinWorld((left + right) / 2);
    this.y = withinWorld((bottom + top) / 2);
    this.#setScale(Math.min(this.width / (right - left), this.height / (top - bottom)));
  }

  /** @param {number} scale */
  #setScale(scale) {
    const distance = Math.max(Math.abs(this.x), Math.abs(this.y));
    const most = 1 / Math.max(SMALLEST_PIXEL, distance * SMALLEST_RELATIVE_PIXEL);
    const least = Math.min(this.width, this.height) / (4 * MAX_MAGNITUDE);
    this.scale = Math.min(Math.max(scale, least), most);
  }
}
