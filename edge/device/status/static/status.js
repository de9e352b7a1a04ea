const PICTURE_MS = 120;
const NUMBERS_MS = 500;
const TIMEOUT_MS = 10_000;
const byId = (id) => document.getElementById(id);
const layers = byId("layers").elements;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const row = (name, detail, ...before) =>
  element("div", "row", ...before, element("b", "", name), element("span", "faint", detail));

// Leaves what has not changed alone, so that text can be selected and is announced only once.
function fill(id, children) {
  const old = byId(id).children;
  if (old.length !== children.length || children.some((child, at) => !child.isEqualNode(old[at]))) {
    byId(id).replaceChildren(...children);
  }
}

function showFaults(faults) {
  fill("faults", faults.map((text) => element("li", "", text)));
}

function showStatus(status) {
  document.title = `${status.camera} · edge`;
  byId("camera").textContent = status.camera;
  byId("motion").hidden = !status.motion;
  byId("no-bundle").hidden = Boolean(status.bundle);
  byId("stage").classList.toggle("stale", "camera" in status.faults);
  byId("vitals").textContent = [
    `${status.frame_rate} frames/s`,
    `${status.dropped} dropped`,
    status.temperature && `${status.temperature} °C`,
    status.bundle && `bundle ${status.bundle}`,
  ].filter(Boolean).join(" · ");
  showFaults(Object.entries(status.faults).map(([part, why]) => `${part}: ${why}`));
  const regions = Object.entries(status.regions);
  byId("regions-panel").hidden = !regions.length;
  fill("regions", regions.map(([name, state]) => element("li", "", row(name, state))));
}

function showZones({ zones, ignore }) {
  const shown = layers.zones.checked && !byId("picture").hidden;
  const named = shown ? Object.entries(zones) : [];
  const outline = (kind, corners) => shape("polygon", { class: kind, points: corners.join(" ") });
  fill("outlines", [
    ...(shown ? ignore : []).map((corners) => outline("ignored", corners)),
    ...named.map(([, corners]) => outline("zone", corners)),
  ]);
  fill("names", named.map(([name, corners]) => {
    const [x, y] = corners.reduce((a, b) => (b[0] + b[1] < a[0] + a[1] ? b : a));
    const tag = element("span", "", name);
    Object.assign(tag.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    return tag;
  }));
}

function verdict({ trace, threshold, zones }) {
  if (!trace.length) return "Nothing was tracked long enough to score.";
  const peak = Math.max(...trace.map(([, score]) => score));
  const best = `Best ${peak.toFixed(2)}`;
  if (peak < threshold) return `${best}: under the threshold.`;
  return `${best}: reached the threshold.${zones.length ? ` Counts only in ${zones.join(", ")}.` : ""}`;
}

function labelCard(label, seconds) {
  const bars = label.trace.map(([age, score]) => shape("rect", {
    class: score >= label.threshold ? "over" : "",
    x: seconds - age - 0.25, y: 1 - score, width: 0.27, height: score,
  }));
  const level = 1 - label.threshold;
  const line = shape("line", { x1: 0, x2: seconds, y1: level, y2: level });
  return element("li", "",
    row(label.name, `threshold ${label.threshold.toFixed(2)}`),
    shape("svg", { viewBox: `0 0 ${seconds} 1`, preserveAspectRatio: "none" }, ...bars, line),
    element("p", "faint", verdict(label)));
}

async function get(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function showNumbers() {
  const now = await (await get("now.json")).json();
  showStatus(now.status);
  showZones(now);
  fill("labels", now.labels.map((label) => labelCard(label, now.history_seconds)));
  fill("recent", now.recent.map(({ time, what, detail }) =>
    element("li", "", row(what, detail, element("time", "", new Date(time).toLocaleTimeString())))));
}

async function showPicture() {
  const wanted = ["mask", "tracks"].filter((name) => layers[name].checked);
  const response = await get(`picture.jpg?${wanted.join("&")}`);
  if (response.status === 204) return;
  const picture = byId("picture");
  const old = picture.src;
  picture.src = URL.createObjectURL(await response.blob());
  await picture.decode();
  URL.revokeObjectURL(old);
  picture.hidden = false;
  byId("blank").hidden = true;
}

// A hidden tab asks for nothing, and so costs the device nothing.
async function repeat(show, pause) {
  try {
    if (!document.hidden) await show();
  } catch (error) {
    showFaults([`The daemon does not answer: ${error.message}`]);
    byId("stage").classList.add("stale");
  }
  setTimeout(repeat, pause, show, pause);
}

// The config gives zones in these fractions.
byId("stage").addEventListener("pointermove", ({ clientX, clientY }) => {
  const { x, y, width, height } = byId("stage").getBoundingClientRect();
  const place = [(clientX - x) / width, (clientY - y) / height];
  byId("pointer").value = `[${place.map((share) => share.toFixed(2)).join(", ")}]`;
});

repeat(showNumbers, NUMBERS_MS);
repeat(showPicture, PICTURE_MS);
