// The style sheet's colours, for the canvas.

/** @typedef {{css: string, pixel: import("./raster.js").Color}} Ink */

const styles = getComputedStyle(document.documentElement);

/** @type {(css: string) => Ink} From "#rrggbb". */
function inkOf(css) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(css.slice(at, at + 2), 16));
  return {css, pixel: 0xff000000 | (blue << 16) | (green << 8) | red};
}

/** @type {(name: string) => Ink[]} */
const inksNamed = (name) => styles.getPropertyValue(`--${name}`).trim().split(' ').map(inkOf);

/** @type {Record<string, Ink>} */
export const INKS = Object.fromEntries(
    'ground grid text quiet entities cells watches tracks solid walls selected excluded'.split(' ')
        .map((name) => [name, inksNamed(name)[0]]),
);

const tags = inksNamed('tags');

/** By an entity's style, which its lowest tag decides. */
export const STYLE_COLORS = Int32Array.from(
    {length: 65},
    (_, style) => style === 0 ? INKS.entities.pixel : tags[(style - 1) % tags.length].pixel,
);

const [shadow, sunlit] = inksNamed('relief');

/** By a pixel of the level, whose values core/picture/level_raster.h states. */
export const LEVEL_COLORS = Int32Array.from({length: 256}, (_, value) => {
  if (value === 0) return INKS.ground.pixel;
  if (value >= 254) return (value === 254 ? INKS.solid : INKS.walls).pixel;
  return [0, 8, 16].reduce((pixel, shift) => {
    const [from, to] = [shadow, sunlit].map((ink) => (ink.pixel >> shift) & 0xff);
    return pixel | (Math.round(from + ((to - from) * value) / 253) << shift);
  }, 0xff000000);
});
