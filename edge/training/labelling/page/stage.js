// The picture, with what is marked on it, and the four tools that mark it.

import { surface } from "./drawing.js";
import { clamp } from "./ranges.js";

export const SHAPE_COLOURS = { regions: "#ffffff", zones: "#5fd39a", masks: "#ff8078" };
const GRIP = 9;

const cornersOf = ([x, y, w, h]) => [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];
const between = ([a, b], [c, d]) => [Math.min(a, c), Math.min(b, d), Math.abs(a - c), Math.abs(b - d)];
const holds = ([x, y, w, h], [a, b]) => a >= x && a <= x + w && b >= y && b <= y + h;

export class Stage {
  corners = []; // of the zone or mask being drawn; like all points here, in fractions of the frame
  #view = [0, 0, 1, 1];
  #drag = null;
  #picked = null;
  #pointer = null;

  constructor(canvas, session) {
    Object.assign(this, { canvas, session });
    for (const [type, handle] of Object.entries({ pointerdown: this.#press, pointermove: this.#move, pointerup: this.#release })) {
      canvas.addEventListener(type, (event) => {
        if (!session.player || event.button > 0) return;
        const [x, y, w, h] = this.#view;
        this.#pointer = [clamp((event.offsetX - x) / w, 0, 1), clamp((event.offsetY - y) / h, 0, 1)];
        handle.call(this, this.#pointer, event);
        session.onChange();
      });
    }
    canvas.addEventListener("dblclick", () => this.closePolygon());
  }

  closePolygon() {
    const { session, corners } = this;
    if (corners.length < 3) return;
    this.corners = [];
    if (session.tool === "zone") session.addShape("zones", { corners });
    else session.addShape("masks", corners);
  }

  #onScreen([x, y]) {
    const [left, top, width, height] = this.#view;
    return [left + x * width, top + y * height];
  }

  #near(one, other) {
    const [[a, b], [c, d]] = [this.#onScreen(one), this.#onScreen(other)];
    return Math.hypot(a - c, b - d) < GRIP;
  }

  /** Where regions overlap, the one whose middle is nearest. */
  #regionAt(point) {
    const distance = ({ box: [x, y, w, h] }) => Math.hypot(x + w / 2 - point[0], y + h / 2 - point[1]);
    return this.session.regions.filter(({ box }) => holds(box, point)).sort((a, b) => distance(a) - distance(b))[0];
  }

  #press(point, event) {
    const { session, corners } = this;
    if (session.tool === "point") {
      const pixels = point.map((share, axis) => Math.round(share * session.player.size[axis]));
      session.pointAt(pixels, event.shiftKey ? undefined : this.#regionAt(point));
    } else if (session.tool === "region") {
      this.canvas.setPointerCapture(event.pointerId);
      // Only a picked region has grips, or a neighbour could not be drawn from its corner.
      const region = session.regions.find((one) => one === this.#picked);
      const grips = region ? cornersOf(region.box) : [];
      const grip = grips.findIndex((corner) => this.#near(corner, point));
      this.#drag = grip < 0 ? { anchor: point, box: [...point, 0, 0] } : { region, anchor: grips[(grip + 2) % 4], box: region.box };
    } else if (corners.length > 2 && this.#near(corners[0], point)) this.closePolygon();
    else if (!corners.length || !this.#near(corners.at(-1), point)) corners.push(point);
  }

  #move(point) {
    if (this.#drag) this.#drag.box = between(this.#drag.anchor, point);
  }

  #release(point) {
    if (!this.#drag) return;
    const { region, box } = this.#drag;
    const [width, height] = this.session.player.size;
    this.#drag = null;
    const clicked = box[2] * width < 4 || box[3] * height < 4;
    this.#picked = clicked ? this.#regionAt(point) : region;
    if (clicked) return;
    if (region) this.session.change(() => (region.box = box));
    else this.session.addShape("regions", { box, video: null });
  }

  draw() {
    const { pen, width, height } = surface(this.canvas);
    const { player, doc } = this.session;
    if (!player?.picture) return;
    const scale = Math.min(width / player.size[0], height / player.size[1]);
    const [w, h] = player.size.map((side) => side * scale);
    this.#view = [(width - w) / 2, (height - h) / 2, w, h];
    pen.drawImage(player.picture, ...this.#view);
    this.canvas.dataset.shown = player.shown;

    for (const mask of doc.masks) this.#outline(pen, mask, SHAPE_COLOURS.masks, null, "55");
    for (const zone of doc.zones) this.#outline(pen, zone.corners, SHAPE_COLOURS.zones, zone.name, "22");
    this.#drawRegions(pen);
    this.#drawEvents(pen);
    if (this.corners.length) {
      this.#outline(pen, [...this.corners, this.#pointer], SHAPE_COLOURS[`${this.session.tool}s`], null, "33");
      for (const corner of this.corners) this.#dot(pen, corner, "#fff", 4);
    }
  }

  #drawRegions(pen) {
    for (const region of this.session.regions.filter((region) => region !== this.#drag?.region)) {
      this.#outline(pen, cornersOf(region.box), SHAPE_COLOURS.regions, region.name);
      const grips = this.session.tool === "region" && region === this.#picked ? cornersOf(region.box) : [];
      for (const corner of grips) this.#dot(pen, corner, "#fff", 5);
    }
    if (this.#drag) this.#outline(pen, cornersOf(this.#drag.box), SHAPE_COLOURS.regions, null, "22");
  }

  #drawEvents(pen) {
    const { session } = this;
    const { shown, size } = session.player;
    const fractions = (values) => values.map((value, index) => value / size[index % 2]);
    const current = session.events.filter(({ start, end }) => start <= shown && shown <= end);
    if (session.draft) current.push({ ...session.draft, label: session.label ?? "event" });
    current.forEach(({ label, track, point }, row) => {
      const [colour, region] = [session.colour(label), session.regions.find(({ name }) => name === track)];
      if (region) this.#outline(pen, cornersOf(region.box), colour, `${track}: ${label}`, "22");
      else this.#tag(pen, [this.#view[0] + 10, this.#view[1] + 30 + 24 * row], label, colour);
      if (point) this.#dot(pen, fractions(point), colour, 7);
    });
    if (session.proposal) {
      const { label, boxes } = session.proposal;
      const [, ...box] = boxes.findLast(([frame]) => frame <= shown) ?? boxes[0];
      this.#outline(pen, cornersOf(fractions(box)), session.colour(label), `${label}?`, "22");
    }
  }

  #outline(pen, corners, colour, caption, opacity = "00") {
    const points = corners.map((corner) => this.#onScreen(corner));
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.closePath();
    Object.assign(pen, { fillStyle: colour + opacity, strokeStyle: "#0007", lineWidth: 4, lineJoin: "round" });
    pen.fill();
    pen.stroke();
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.stroke();
    if (!caption) return;
    // Beside the shape, so that it hides neither this drawer nor the one above.
    const [x, y] = points.reduce((best, point) => (point[0] - point[1] > best[0] - best[1] ? point : best));
    this.#tag(pen, [Math.min(x, this.canvas.clientWidth - pen.measureText(caption).width - 12), y + 19], caption, colour);
  }

  #tag(pen, [x, y], text, colour) {
    pen.fillStyle = colour;
    pen.fillRect(x, y - 20, pen.measureText(text).width + 12, 20);
    pen.fillStyle = "#14171c";
    pen.fillText(text, x + 6, y - 9);
  }

  #dot(pen, point, colour, radius) {
    pen.beginPath();
    pen.arc(...this.#onScreen(point), radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#14171c", lineWidth: 2 });
    pen.fill();
    pen.stroke();
  }
}
