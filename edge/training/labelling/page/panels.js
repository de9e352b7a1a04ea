// The lists and the words around the picture.

import { $, clock, element } from "./drawing.js";
import { size } from "./ranges.js";
import { IGNORE } from "./session.js";
import { SHAPE_COLOURS } from "./stage.js";

const ENOUGH_EXAMPLES = 10;
const TOOL_HINTS = {
  region: "Drag a box around a thing that stays put, with room for it to move. To adjust a region, click it and drag a corner.",
  zone: "Click the corners of a zone, then press Enter. Events say which zones they were in.",
  mask: "Click the corners of an area that the camera should ignore, then press Enter.",
};

const drawn = new Map();

/** Rebuilding a list takes away focus and clicks, so it happens only when `facts` differ. */
function fill(id, items, facts, build) {
  const [text, before] = [JSON.stringify([items, facts]), drawn.get(id)];
  if (before?.text === text && before.items.every((item, index) => item === items[index])) return;
  drawn.set(id, { text, items: [...items] });
  $(id).replaceChildren(...items.map(build));
  $(id).querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

const span = (className, text) => element("span", { className, title: text }, text);

function row(colour, current, onclick, ...children) {
  const dot = span("dot", "");
  dot.style.background = colour;
  const item = element("li", { ariaCurrent: String(current) }, dot, ...children);
  item.onclick = (event) => event.target.closest("button, select, input") || onclick?.();
  return item;
}

const remover = (onclick) => element("button", { ariaLabel: "Remove", title: "Remove", onclick }, "✕");

function hint(session) {
  const { draft, selected } = session;
  if (session.notice ?? TOOL_HINTS[session.tool]) return session.notice ?? TOOL_HINTS[session.tool];
  if (session.proposal) return `Is this “${session.proposal.label}”? A accepts it, X rejects it.`;
  if (!session.label) return "What should the camera report? Press L and name it, such as open or fall.";
  const unplaced = (event) => event && !event.track && !event.point && event.label !== IGNORE;
  if (draft && unplaced(draft) && session.regions.length) return "Click its region or subject. Then go to the last frame and press E, or a label's number.";
  if (draft && !unplaced(draft)) return "Go to the last frame and press E, or a label's number.";
  if (draft) return "Go to the last frame and press E, or a label's number. If several people are in view, first click the one you mean.";
  if (unplaced(selected) && session.regions.length) return "If this event belongs to a region, click the region.";
  if (session.proposals.length) return "Press ↓ to see the next proposal.";
  if (session.folder.videos.every((video) => session.isFinished(video))) return "Every video is reviewed. Train with the command at the lower right.";
  if (session.isFinished(session.video)) return "This video is reviewed. You can still add and change events.";
  return session.events.length ? "Go on to the next event. When all of them are labelled, press R." : "Press ↓ to find motion. Where an event starts, press S or click its subject.";
}

function drawHeader(session) {
  const { store, player, folder } = session;
  const ticks = folder.videos.map((video) => session.isFinished(video));
  fill("videos", folder.videos, ticks, (video, index) => element("option", { value: video }, ticks[index] ? `✓ ${video}` : video));
  $("videos").value = session.video;
  $("reviewed").textContent = player ? `${Math.floor(100 - (100 * size(session.unreviewed)) / player.times.length)}% reviewed` : "";
  if (player && !session.surveyed) $("reviewed").append(` · reading ${Math.floor((100 * session.motion.length) / player.times.length)}%`);
  $("saving").textContent = store.failure ? "Not saved" : store.unsaved ? "Saving…" : "Saved";
  $("saving").className = store.failure ? "failed" : "";
  $("problem").textContent = store.failure ? `Not saved. ${store.failure}` : session.problem;
  $("problem").hidden = !$("problem").textContent;
  document.querySelector("[data-action=undo]").disabled = !store.past.length;
  document.querySelector("[data-action=redo]").disabled = !store.future.length;
}

function drawTransport(session) {
  const { player } = session;
  for (const button of $("tools").querySelectorAll("button")) button.ariaPressed = button.dataset.tool === session.tool;
  $("hint").textContent = player ? hint(session) : session.problem ? "" : "Opening…";
  if (!player) return;
  player.speed = Number($("speed").value);
  $("play").firstChild.textContent = player.playing ? "Pause" : "Play";
  $("clock").textContent = `${clock(player.times[player.frame], 2)} / ${clock(player.times[player.last], 0)}`;
  if (document.activeElement !== $("frame")) $("frame").value = player.frame;
}

function drawLabels(session) {
  const { allEvents, labels } = session;
  const counts = labels.map((label) => allEvents.filter((event) => event.label === label).length);
  fill("labels", [...labels, IGNORE], [counts, session.label], (label, index) => {
    const key = label === IGNORE ? "0" : index < 9 ? `${index + 1}` : "·";
    const meter = element("meter", { max: ENOUGH_EXAMPLES, value: counts[index] ?? 0, title: `Aim for ${ENOUGH_EXAMPLES} examples or more` });
    const tally = label === IGNORE ? [] : [span("faint", `${counts[index]}`), meter];
    return row(session.colour(label), label === session.label, () => session.choose(label), span("grow", label), ...tally, element("kbd", {}, key));
  });
}

function drawEvents(session) {
  const { player, labels, selected, proposal } = session;
  const [events, proposals] = player ? [session.events, session.proposals] : [[], []];
  fill("events", events, [events.indexOf(selected), labels, session.store.past.length], (event) => {
    const choices = [...labels, IGNORE].map((label) => element("option", { value: label, selected: label === event.label }, label));
    const onchange = ({ target }) => session.change(() => (event.label = target.value));
    const where = session.lacksRegion(event) ? span("missing", "no region") : span("where faint", event.track ?? (event.point ? "◎" : ""));
    const label = element("select", { ariaLabel: "Label", onchange }, ...choices);
    const time = span("", clock(player.times[Math.min(event.start, player.last)]));
    return row(session.colour(event.label), event === selected, () => session.select(event), time, label, span("grow", ""), where, remover(() => session.remove(event)));
  });
  $("proposals-section").hidden = !proposals.length;
  fill("proposals", proposals, proposals.indexOf(proposal), (one) => {
    const cells = [span("", clock(player.times[one.start])), span("grow", one.label), span("where faint", one.track ?? ""), span("faint", one.score.toFixed(2))];
    return row(session.colour(one.label), one === proposal, () => session.review(one), ...cells);
  });
}

function drawShapes(session) {
  const { regions, doc } = session;
  const shapes = [...regions, ...doc.zones, ...doc.masks];
  $("shapes-section").hidden = !shapes.length;
  fill("shapes", shapes, null, (shape) => {
    const kind = shape.box ? "regions" : shape.corners ? "zones" : "masks";
    const onchange = ({ target }) => {
      session.rename(kind, shape, target.value);
      target.value = shape.name;
    };
    const name = shape.name ? element("input", { className: "grow", value: shape.name, maxLength: 100, ariaLabel: "Name", onchange }) : span("grow", "");
    return row(SHAPE_COLOURS[kind], false, null, name, span("faint", kind.slice(0, -1)), remover(() => session.removeShape(kind, shape)));
  });
  const unnamed = $("shapes").children[shapes.indexOf(session.toName)]?.querySelector("input");
  unnamed?.focus();
  unnamed?.select();
  session.toName = null;
}

export function drawPanels(session) {
  for (const draw of [drawHeader, drawTransport, drawLabels, drawEvents, drawShapes]) draw(session);
}
