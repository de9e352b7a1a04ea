// Motion, events and what is reviewed, along the whole video or the seconds around the playhead.

import { clock, surface } from "./drawing.js";
import { clamp } from "./ranges.js";

const DETAIL_SECONDS = 20;
const GRIP = 6;
const RULER = 18;
const LANE = 22;
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400];

function highest(levels) {
  let most = 0;
  for (let index = 0; index < levels.length; index++) if (levels[index] > most) most = levels[index];
  return most;
}

export class Timeline {
  first = 0;
  span = 1; // frames across
  #player = null;
  #drag = null;
  #bars = [];
  #traced = { facts: [] };

  /** With `detail`, this one shows the whole video and marks the part that `detail` shows. */
  constructor(canvas, session, detail = null) {
    Object.assign(this, { canvas, session, detail });
    canvas.onpointerdown = (event) => session.player && this.#press(event);
    canvas.onpointermove = (event) => session.player && this.#move(event);
    canvas.onpointerup = () => this.#release();
    canvas.addEventListener("wheel", (event) => (detail ?? this).zoom(event), { passive: false });
  }

  zoom(event) {
    event.preventDefault();
    if (!this.#player) return;
    const { frame, last } = this.#player;
    const span = clamp(this.span * Math.exp(clamp(event.deltaY, -100, 100) / 400), Math.min(30, last + 1), last + 1);
    this.first = frame - ((frame - this.first) * span) / this.span;
    this.span = span;
    this.session.onChange();
  }

  #x = (frame) => ((frame - this.first) / this.span) * this.canvas.clientWidth;
  #frame = (x) => Math.floor(this.first + (x / this.canvas.clientWidth) * this.span);

  #under({ offsetX: x, offsetY: y }) {
    const hits = this.#bars.filter(({ left, right, top }) => y >= top && y < top + LANE && x > left - GRIP && x < right + GRIP);
    const bar = hits.find(({ item }) => item === this.session.selected) ?? hits[0];
    if (!bar || bar.item.id) return bar ?? {};
    const [edge, gap] = x < (bar.left + bar.right) / 2 ? ["start", x - bar.left] : ["end", bar.right - x];
    return { ...bar, edge: gap < Math.min(GRIP, (bar.right - bar.left) / 3) ? edge : null };
  }

  #press(event) {
    const { item, edge } = this.#under(event);
    if (item?.id) return this.session.review(item);
    this.canvas.setPointerCapture(event.pointerId);
    this.#drag = { item, edge, moved: false };
    if (item) this.session.select(item, edge ? item[edge] : clamp(this.#frame(event.offsetX), item.start, item.end));
    else this.session.player.seek(this.#frame(event.offsetX));
  }

  #move(event) {
    if (!this.#drag) return (this.canvas.style.cursor = this.#under(event).edge ? "ew-resize" : "");
    this.#drag.moved = true;
    this.session.player.seek(this.#frame(event.offsetX));
  }

  #release() {
    const { item, edge, moved } = this.#drag ?? {};
    this.#drag = null;
    if (edge && moved) this.session.moveEdge(item, edge, this.session.player.frame);
    this.session.onChange();
  }

  #follow(player) {
    if (player !== this.#player) {
      this.#player = player;
      [this.first, this.span] = [0, 1 + (this.detail ? player.last : Math.max(30, player.at(DETAIL_SECONDS)))];
    }
    this.span = Math.min(this.span, player.last + 1);
    const share = (player.frame - this.first) / this.span;
    if (!this.#drag && (share < 0.05 || share > 0.9)) this.first = player.frame - this.span / 4;
    this.first = clamp(this.first, 0, player.last + 1 - this.span);
  }

  draw() {
    const { pen, width, height } = surface(this.canvas);
    const { player } = this.session;
    if (!player) return;
    this.#follow(player);
    this.#drawMotion(pen, width, height, this.detail ? height - 10 : height - RULER - LANE);
    this.#drawUnreviewed(pen, width, height);
    if (!this.detail) this.#drawRuler(pen, width);
    this.#drawEvents(pen);
    if (this.detail && this.detail.span < this.span) {
      const left = this.#x(this.detail.first);
      pen.strokeStyle = "#9aa4b2";
      pen.strokeRect(left + 0.5, 0.5, Math.max(3, this.#x(this.detail.first + this.detail.span) - left - 1), height - 1);
    }
    pen.fillStyle = "#fff";
    pen.fillRect(this.#x(player.frame + 0.5) - 1, 0, 2, height);
  }

  /** An hour's motion takes longer to trace than the rest of a step, so its outline is kept. */
  #drawMotion(pen, width, height, room) {
    const facts = [this.session.motion, this.first, this.span, width];
    if (facts.some((fact, index) => fact !== this.#traced.facts[index])) this.#traced = { facts, outline: this.#trace(width, height, room) };
    pen.fillStyle = "#55708f";
    pen.fill(this.#traced.outline);
  }

  #trace(width, height, room) {
    const { motion } = this.session;
    const [peak, outline] = [Math.max(30, highest(motion)), new Path2D()];
    outline.moveTo(0, height);
    for (let x = 0; x < width; x++) {
      const level = highest(motion.subarray(this.#frame(x), Math.max(this.#frame(x + 1), this.#frame(x) + 1)));
      const top = level ? Math.round(height - 2 - ((room - 4) * level) / peak) : height;
      outline.lineTo(x, top);
      outline.lineTo(x + 1, top);
    }
    outline.lineTo(width, height);
    return outline;
  }

  #drawUnreviewed(pen, width, height) {
    pen.save();
    pen.beginPath();
    for (const [first, last] of this.session.unreviewed) pen.rect(this.#x(first), 0, this.#x(last + 1) - this.#x(first), height);
    pen.clip();
    pen.fillStyle = "#0b0d1066";
    pen.fillRect(0, 0, width, height);
    pen.beginPath();
    for (let x = -height; x < width; x += 10) {
      pen.moveTo(x, height);
      pen.lineTo(x + height, 0);
    }
    pen.strokeStyle = "#ffffff1c";
    pen.stroke();
    pen.restore();
  }

  #drawRuler(pen, width) {
    const { player } = this.session;
    const [from, to] = [0, width].map((x) => player.times[clamp(this.#frame(x), 0, player.last)]);
    const step = TICK_SECONDS.find((seconds) => (to - from) / seconds < width / 70) ?? to - from;
    let free = 0;
    pen.fillStyle = "#9aa4b2";
    for (let seconds = Math.ceil(from / step) * step; seconds <= to; seconds += step) {
      const frame = player.at(seconds);
      if (this.#x(frame) < free) continue;
      pen.fillRect(this.#x(frame), 0, 1, 12);
      pen.fillText(clock(seconds, 0), this.#x(frame) + 4, 10);
      free = this.#x(frame) + 50;
    }
  }

  #drawEvents(pen) {
    const { session } = this;
    const { draft, player } = session;
    const started = draft && { label: session.label ?? "…", start: Math.min(draft.start, player.frame), end: Math.max(draft.start, player.frame) };
    const lanes = [];
    this.#bars = [];
    for (const item of [...session.events, ...session.proposals, ...(started ? [started] : [])]) {
      const { start, end } = item === this.#drag?.item && this.#drag.edge ? { ...item, [this.#drag.edge]: player.frame } : item;
      const [left, right] = [this.#x(start), Math.max(this.#x(end + 1), this.#x(start) + 3)];
      if (right < 0 || left > this.canvas.clientWidth) continue;
      pen.fillStyle = pen.strokeStyle = session.colour(item.label);
      pen.globalAlpha = item.id || item === started ? 0.5 : 1;
      if (this.detail) {
        pen.fillRect(left, 2, right - left, 7);
        continue;
      }
      let lane = 0;
      while (lane < 2 && lanes[lane]?.some((other) => other.start <= end && other.end >= start)) lane++;
      (lanes[lane] ??= []).push(item);
      const bar = { item, left, right, top: RULER + 2 + lane * LANE };
      this.#drawBar(pen, bar);
      if (item !== started) this.#bars.push(bar);
    }
    pen.globalAlpha = 1;
  }

  #drawBar(pen, { item, left, right, top }) {
    pen.save();
    pen.beginPath();
    pen.roundRect(left, top, right - left, LANE - 2, 4);
    pen.fill();
    pen.globalAlpha = 1;
    if ([this.session.selected, this.session.proposal].includes(item)) Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 });
    pen.stroke();
    pen.clip();
    pen.fillStyle = item.id ? "#fff" : "#14171c";
    pen.fillText(item.id ? `${item.label}?` : item.label, Math.max(left, 0) + 4, top + LANE / 2);
    pen.restore();
  }
}
