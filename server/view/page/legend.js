// The layers' switches and counts, and the notice that stands in for a picture.

import {counted, element, setText} from './dom.js';

const LAYERS = ['entities', 'cells', 'watches', 'tracks', 'level'];

export const chosenLayers = () => LAYERS.filter((layer) => element(layer).checked);

/** @param {() => void} changed */
export function listenForLayers(changed) {
  element('layers').onchange = changed;
}

/** @param {string} text Empty for none. */
export function showNotice(text) {
  element('notice').hidden = text === '';
  setText(element('notice'), text);
}

/** @type {(frame: import("./frame.js").Frame?, onGround: boolean) => void} */
export function showCounts(frame, onGround) {
  /** @type {(layer: string, shown: number, total: number) => string} */
  const share = (layer, shown, total) => element(layer).checked && shown < total ?
      `${counted(shown)} of ${counted(total)}` :
      counted(total);
  /** @type {(layer: string, shown: number, total: number) => string} */
  const flat = (layer, shown, total) =>
      onGround || total === 0 ? share(layer, shown, total) : 'ground axes only';

  /** @type {Record<string, string>} */
  const texts = frame ? {
    entities: share('entities', frame.entitiesShown, frame.entityCount),
    cells: element('cells').checked ? counted(frame.cells.length / 5) : '',
    watches: flat('watches', frame.watchesShown, frame.watchCount),
    tracks: flat('tracks', frame.tracks.length, frame.trackCount),
    level: flat('level', frame.obstacleCount, frame.obstacleCount),
  } :
                        {};
  for (const layer of LAYERS) setText(element(layer).nextElementSibling, texts[layer] ?? '');
  setText(element('version'), frame ? `Version ${counted(frame.version)}` : '');
}
