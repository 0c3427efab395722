// The choice of a world, and of two of its axes. The world's name is kept in the address.

import {axisName, element, legible} from './dom.js';

/**
 * @typedef {{name: string, epoch: string, dimensions: number, ground: number[], mirrored: boolean}}
 * World
 */

const nameInAddress = () => new URLSearchParams(location.hash.slice(1)).get('world');

export class Picker {
  /** The one chosen, which may not exist at present. @type {string?} */
  name = nameInAddress();
  /** @type {World | undefined} */
  world;
  /** @type {World[]} */
  #worlds = [];
  /** @type {string[]} */
  #names = [];
  #shape = '';  // What the axes were last offered for.
  #select = element('world');
  #axes = [element('across'), element('up')];
  #changed;

  /** @param {() => void} changed Is called when the picture must start afresh. */
  constructor(changed) {
    this.#changed = changed;
    this.#select.onchange = () => {
      location.hash = `${new URLSearchParams({world: this.#names[this.#select.selectedIndex]})}`;
    };
    onhashchange = () => {
      this.name = nameInAddress();
      this.offer(this.#worlds);
    };
    this.#axes.forEach((select, which) => {
      select.onchange = () => {
        const other = this.#axes[1 - which];
        if (other.selectedIndex === select.selectedIndex) {
          other.selectedIndex = (select.selectedIndex + 1) % select.length;
        }
        changed();
      };
    });
  }

  /** Null for the ground axes. @returns {number[]?} */
  get axes() {
    if (!this.world || this.world.dimensions < 3) return null;
    const axes = this.#axes.map((select) => select.selectedIndex);
    return `${axes}` === `${this.world.ground}` ? null : axes;
  }

  /** Whether the second axis must point down the screen for the view to be from above. */
  get mirrored() {
    return this.axes === null && Boolean(this.world?.mirrored);
  }

  /** @param {World[]} worlds */
  offer(worlds) {
    this.#worlds = worlds;
    this.name ??= worlds[0]?.name ?? null;
    this.world = worlds.find(({name}) => name === this.name);

    const names = worlds.map(({name}) => name);
    if (!this.world && this.name !== null) names.push(this.name);
    // An open list would close if it were replaced.
    if (JSON.stringify(names) !== JSON.stringify(this.#names)) {
      this.#select.replaceChildren(...names.map((name) => new Option(legible(name))));
      this.#names = names;
    }
    const index = names.indexOf(this.name ?? '');
    if (this.#select.selectedIndex !== index) this.#select.selectedIndex = index;
    document.title = this.name === null ? 'ambit' : `${legible(this.name)} · ambit`;
    if (this.world) this.#offerAxes(this.world);
  }

  /** A world that comes back as it was keeps its picture. @param {World} world */
  #offerAxes({name, dimensions, ground}) {
    const shape = JSON.stringify([name, dimensions, ground]);
    if (shape === this.#shape) return;
    this.#shape = shape;
    element('axes').hidden = dimensions < 3;
    this.#axes.forEach((select, which) => {
      select.replaceChildren(
          ...Array.from({length: dimensions}, (_, axis) => new Option(axisName(axis, dimensions))),
      );
      select.selectedIndex = ground[which];
    });
    this.#changed();
  }
}
