// Joins keys and buttons to the session, and the session to its views.

import { ask } from "./api.js";
import { $ } from "./drawing.js";
import { drawPanels } from "./panels.js";
import { clamp } from "./ranges.js";
import { IGNORE, Session } from "./session.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

const KEYS = {
  " ": "play", arrowleft: "back", arrowright: "forward", arrowup: "previous", arrowdown: "next",
  "shift arrowleft": "secondBack", "shift arrowright": "secondOn", home: "first", end: "last",
  "+": "faster", "=": "faster", "-": "slower", p: "previousVideo", n: "nextVideo",
  s: "start", e: "end", "shift s": "moveStart", "shift e": "moveEnd", l: "newLabel",
  delete: "remove", backspace: "remove", a: "accept", x: "reject", r: "finish",
  enter: "closePolygon", escape: "cancel", "?": "help",
  "ctrl z": "undo", "ctrl shift z": "redo", "ctrl y": "redo",
};
// A held key must not judge one video or proposal after another.
const REPEATING = ["back", "forward", "secondBack", "secondOn", "previous", "next", "undo", "redo"];
const WITHOUT_VIDEO = ["previousVideo", "nextVideo", "undo", "redo", "help"];

const folder = await ask("folder").catch((error) => {
  Object.assign($("problem"), { textContent: error.message, hidden: false });
  return new Promise(() => {});
});
const session = new Session(folder, redraw);
const stage = new Stage($("picture"), session);
const detail = new Timeline($("detail"), session);
const overview = new Timeline($("overview"), session, detail);

let drawing = null;
function redraw() {
  drawing ??= requestAnimationFrame(() => {
    drawing = null;
    drawPanels(session);
    for (const view of [stage, detail, overview]) view.draw();
  });
}

function useTool(tool) {
  stage.corners = [];
  session.tool = tool;
}

function changeSpeed(way) {
  $("speed").selectedIndex = clamp($("speed").selectedIndex + way, 0, $("speed").length - 1);
}

function stepSecond(player, way) {
  player.step(player.at(player.times[player.frame] + way + 0.001) - player.frame || way);
}

const actions = {
  play: (player) => (player.playing ? player.pause() : player.play()),
  back: (player) => player.step(-1),
  forward: (player) => player.step(1),
  secondBack: (player) => stepSecond(player, -1),
  secondOn: (player) => stepSecond(player, 1),
  first: (player) => player.seek(0),
  last: (player) => player.seek(player.last),
  faster: () => changeSpeed(1),
  slower: () => changeSpeed(-1),
  previous: () => session.jump(-1),
  next: () => session.jump(1),
  previousVideo: () => session.openNeighbour(-1),
  nextVideo: () => session.openNeighbour(1),
  start() {
    useTool("point");
    session.start();
  },
  end: () => (session.draft && !session.label ? actions.newLabel() : session.end()),
  moveStart: (player) => session.selected && session.moveEdge(session.selected, "start", player.frame),
  moveEnd: (player) => session.selected && session.moveEdge(session.selected, "end", player.frame),
  newLabel() {
    session.player.pause();
    $("new-label").focus();
  },
  remove: () => session.selected && session.remove(session.selected),
  accept: () => session.judge(true),
  reject: () => session.judge(false),
  finish: () => session.finish(),
  closePolygon: () => stage.closePolygon(),
  cancel() {
    useTool("point");
    Object.assign(session, { draft: null, selected: null, proposal: null });
  },
  undo: () => session.travel("undo"),
  redo: () => session.travel("redo"),
  help: () => $("keys").showModal(),
};

function act(name) {
  if (session.player || WITHOUT_VIDEO.includes(name)) actions[name](session.player);
}

function onKey(event) {
  const { target, key } = event;
  if (target.matches("input")) {
    if (["Enter", "Escape"].includes(key) && !event.isComposing) target.blur();
    return;
  }
  const pressesControl = target.matches("select, button") && [" ", "Enter"].includes(key) || (target.matches("select") && /^Arrow(Up|Down)/.test(key));
  if ($("keys").open || event.altKey || pressesControl) return;
  const control = event.ctrlKey || event.metaKey ? "ctrl " : "";
  const plain = control + key.toLowerCase();
  const name = (event.shiftKey && KEYS[`${control}shift ${key.toLowerCase()}`]) || KEYS[plain];
  const label = /^\d$/.test(plain) && [IGNORE, ...session.labels][Number(plain)];
  if (!name && !label) return;
  event.preventDefault();
  if (event.repeat && !REPEATING.includes(name)) return;
  session.say(null);
  if (label) session.choose(label);
  else act(name);
}

addEventListener("keydown", onKey);
addEventListener("resize", redraw);
addEventListener("pointerdown", () => session.say(null), true);
addEventListener("beforeunload", (event) => session.store.unsaved && event.preventDefault());
// A control that kept the focus after a click would take the keys for itself.
addEventListener("change", ({ target }) => {
  if (target.matches("select")) target.blur();
  redraw();
});
addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("button");
  if (clicks) button?.blur();
  if (button?.dataset.action) act(button.dataset.action);
  if (button?.dataset.tool) useTool(button.dataset.tool);
  redraw();
});
$("videos").onchange = ({ target }) => session.open(target.value);
$("frame").onfocus = ({ target }) => target.select();
$("frame").onchange = ({ target }) => /^\d+$/.test(target.value) && session.player?.seek(Number(target.value));
$("new-label").onkeydown = ({ target, key, isComposing }) => {
  if (isComposing || !["Enter", "Escape"].includes(key)) return;
  if (key === "Enter") session.addLabel(target.value);
  target.value = "";
};

$("command").textContent = folder.command;
session.open(folder.videos.find((video) => !session.isFinished(video)) ?? folder.videos[0]);
