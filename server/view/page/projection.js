// From the world's plane to the canvas's own pixels.

export class Projection {
  /**
   * @param {import("./camera.js").Camera} camera
   * @param {number} density The canvas's pixels to one of CSS's.
   */
  constructor(camera, density) {
    this.camera = camera;
    this.density = density;
    this.scale = camera.scale * density;
  }

  /** @param {number} x */
  left(x) {
    return (x - this.camera.x) * this.scale + (this.camera.width * this.density) / 2;
  }

  /** @param {number} y */
  top(y) {
    return this.camera.up * (this.camera.y - y) * this.scale +
        (this.camera.height * this.density) / 2;
  }
}
