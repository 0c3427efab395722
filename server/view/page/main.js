// Joins the page's parts, and decides what to ask the server next.

import {getBytes, getJson, RequestError} from './api.js';
import {Camera} from './camera.js';
import {element, legible} from './dom.js';
import {ExpressionBox} from './expression.js';
import {decodeFrame} from './frame.js';
import {listenForGestures} from './gestures.js';
import {Inspector} from './inspector.js';
import {chosenLayers, listenForLayers, showCounts, showNotice} from './legend.js';
import {LevelLayer} from './level.js';
import {Painter} from './painter.js';
import {Picker} from './picker.js';
import {Poller} from './poller.js';
import {askForToken} from './token.js';

// Of the screen, on each side, so that a pan has something to show before the next frame comes.
const MARGIN = 0.12;
const LIST_PERIOD_MS = 2000;
const IDLE_REST_MS = 200;
const RETRY_REST_MS = 500;

const poller = new Poller();
const hurry = () => poller.hurry();
const camera = new Camera();
const inspector = new Inspector();
const expression = new ExpressionBox(hurry);
const level = new LevelLayer();
const painter = new Painter(element('map'), camera, level, hurry);
const picker = new Picker(startAfresh);

let listedAt = -Infinity;
let wantsFit = true;
let awaitsEntities = true;
let lastVersion = -1;
// Counts the changes of world and axes, so that a late answer about the last is dropped.
let subject = 0;

function startAfresh() {
  ++subject;
  wantsFit = true;
  awaitsEntities = true;
  inspector.click(null);
  expression.reset(picker.world?.dimensions ?? 3);
  show(null, '');
  hurry();
}

/** @type {(frame: import("./frame.js").Frame?, notice: string) => void} */
function show(frame, notice) {
  level.follow(frame);
  painter.show(frame);
  inspector.show(frame);
  showCounts(frame, picker.axes === null);
  showNotice(notice);
  if (!frame) expression.answer(expression.text, null, '');
}

/** @type {(world: import("./picker.js").World) => Promise<number>} */
async function fetchFrame(world) {
  const asked = subject;
  const parameters = new URLSearchParams({world: world.name});
  if (picker.axes) parameters.set('axes', `${picker.axes}`);
  const fitted = wantsFit;
  if (wantsFit) {
    const extent = await getJson('window', parameters);
    if (asked !== subject) return 0;
    camera.fit(extent);
    wantsFit = false;
  }

  camera.up = picker.mirrored ? -1 : 1;
  const window = camera.window(MARGIN);
  const {text} = expression;
  parameters.set('window', `${window}`);
  parameters.set('layers', `${chosenLayers()}`);
  if (text) parameters.set('expr', text);
  inspector.ask(parameters, camera);
  const frame = decodeFrame(await getBytes('frame', parameters), window, world.dimensions);
  if (asked !== subject) return 0;

  const empty = frame.entityCount + frame.trackCount + frame.watchCount + frame.obstacleCount === 0;
  // A world that was first seen empty is fitted again when it fills.
  if (frame.entityCount + frame.obstacleCount > 0) {
    wantsFit ||= awaitsEntities && !fitted;
    awaitsEntities = false;
  }
  show(frame, empty ? 'This world is empty.' : '');
  expression.answer(text, frame.selectedCount, frame.selectionError);
  const idle = frame.version === lastVersion;
  lastVersion = frame.version;
  const drawing = await level.fetchSome(world.name, camera);
  return idle && !drawing ? IDLE_REST_MS : 0;
}

/** @returns {Promise<number>} How long to rest. */
async function step() {
  if (!picker.world || performance.now() > listedAt + LIST_PERIOD_MS) {
    listedAt = -Infinity;
    picker.offer(await getJson('worlds'));
    listedAt = performance.now();
  }
  if (picker.world) return fetchFrame(picker.world);
  const {name} = picker;
  show(null, name ? `There is no world “${legible(name)}” now.` : 'There are no worlds yet.');
  return RETRY_REST_MS;
}

/** @type {(error: any) => Promise<number>} */
async function recover(error) {
  if (!(error instanceof RequestError)) reportError(error);
  const wasListing = listedAt === -Infinity;
  listedAt = -Infinity;
  if (error.status === 404 && !wasListing) return 0;  // The world has gone, as the list will say.
  switch (error.status) {
    case 401:
      picker.offer([]);
      show(null, '');
      await askForToken();
      return 0;
    case 414:
    case 431:
      expression.giveUp('it is too long to send');
      break;
    case 429:  // Other tabs have the view's time; the picture stays.
      break;
    default:
      show(null, `${error.message} Trying again…`);
  }
  return RETRY_REST_MS;
}

listenForLayers(hurry);
listenForGestures(element('map'), camera, {
  moved() {
    painter.repaint();
    hurry();
  },
  fit() {
    wantsFit = true;
    hurry();
  },
  hover(at) {
    inspector.hovered = at;
    hurry();
  },
  click(at) {
    inspector.click(at);
    hurry();
  },
});
poller.run(() => step().catch(recover));
