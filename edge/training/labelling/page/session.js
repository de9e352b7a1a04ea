// What the user is doing, and everything they can do. Views draw it and call it.

import { ask } from "./api.js";
import { Player } from "./player.js";
import { clamp, meets, without } from "./ranges.js";
import { Store } from "./store.js";

export const IGNORE = "ignore";
const COLOURS = ["#62b6ff", "#ffb454", "#5fd39a", "#ff85b3", "#b99cff", "#4fd8d8", "#e6dc5a", "#ff8f70", "#a5d66b"];
const SURVEY_POLL_MS = 400;
// Motion after a pause this long is another stretch to jump to.
const PAUSE_SECONDS = 0.3;

export class Session {
  player = null;
  motion = new Uint8Array();
  tool = "point";
  draft = null; // an event that has a start but no end yet
  selected = null;
  proposal = null;
  notice = null;
  problem = null;
  surveyed = false;
  #proposals = [];
  #opening = null;

  constructor(folder, onChange) {
    Object.assign(this, { folder, onChange, store: new Store(folder.document, onChange) });
    this.labels = [...new Set([...this.allEvents.map((event) => event.label), ...folder.labels])];
    this.labels = this.labels.filter((label) => label !== IGNORE);
    this.label = this.labels[0] ?? null;
    this.doc.rejected = []; // undone with the rest, but never saved
    this.atLoad = structuredClone(this.doc.videos);
    if (!this.doc.regions.length) {
      this.doc.regions = Object.entries(folder.regions).map(([name, box]) => ({ name, box, video: null }));
    }
  }

  get doc() { return this.store.doc; }
  get allEvents() { return Object.values(this.doc.videos).flatMap((work) => work.events); }
  get events() { return this.doc.videos[this.video]?.events ?? []; }
  get unreviewed() { return this.doc.videos[this.video]?.unreviewed ?? [[0, this.player.last]]; }

  get regions() {
    const here = this.doc.regions.filter(({ video }) => !video || video === this.video);
    return here.filter(({ name, video }) => video || !here.some((own) => own.video && own.name === name));
  }

  /** Those that nobody has judged, now or in an earlier sitting. */
  get proposals() {
    const unjudged = this.atLoad[this.video]?.unreviewed ?? [[0, Infinity]];
    const labelled = ({ label, track, start, end }) =>
      this.events.some((event) => event.label === label && (!track || !event.track || event.track === track) && event.start <= end && event.end >= start);
    return this.#proposals.filter((one) => meets(unjudged, one) && !labelled(one) && !this.doc.rejected.includes(one.id));
  }

  colour(label) {
    return COLOURS[this.labels.indexOf(label) % COLOURS.length] ?? "#8791a0";
  }

  /** Whether the label's other examples are on regions, and this one is not. */
  lacksRegion({ label, track }) {
    const names = this.regions.map((region) => region.name);
    return !track && this.allEvents.some((event) => event.label === label && names.includes(event.track));
  }

  say(notice) {
    this.notice = notice;
    this.onChange();
  }

  fail = (error) => {
    this.problem = error.message;
    this.onChange();
  };

  // Moving about

  async open(video, frame = 0) {
    const opening = (this.#opening = {});
    this.player?.close();
    Object.assign(this, { video, player: null, draft: null, selected: null, proposal: null, problem: null });
    Object.assign(this, { motion: new Uint8Array(), surveyed: false });
    this.#proposals = [];
    this.onChange();
    try {
      const facts = await ask("video", { name: video });
      if (opening !== this.#opening) return;
      this.player = new Player(video, facts, this.onChange, this.fail);
      this.player.seek(frame);
      while (!this.surveyed) {
        const survey = await ask("survey", { name: video });
        if (opening !== this.#opening) return;
        if (survey.length !== facts.times.length) return this.open(video, this.player.frame);
        this.#adopt(survey);
        await new Promise((resume) => setTimeout(resume, SURVEY_POLL_MS));
        if (opening !== this.#opening) return;
      }
    } catch (error) {
      if (opening === this.#opening) this.fail(error);
    }
  }

  #adopt({ motion, proposals, done, problem }) {
    const levels = atob(motion);
    this.motion = new Uint8Array(levels.length).map((_, index) => levels.charCodeAt(index));
    for (const { id, label, score, track, boxes, start_frame, end_frame } of proposals.slice(this.#proposals.length)) {
      const [, x, y, w, h] = boxes[0];
      const onRegion = this.regions.some((region) => region.name === track);
      const where = onRegion ? { track, point: null } : { track: null, point: [x + w / 2, y + h / 2] };
      this.#proposals.push({ id, label, score, boxes, start: start_frame, end: end_frame, ...where });
    }
    this.#proposals.sort((a, b) => a.start - b.start);
    this.surveyed = done;
    this.problem = problem ?? this.problem;
    this.onChange();
  }

  openNeighbour(way) {
    const video = this.folder.videos[this.folder.videos.indexOf(this.video) + way];
    if (video) this.open(video);
  }

  /** To the next proposal, or else to where motion next begins. */
  jump(way) {
    const { frame, times } = this.player;
    const pending = this.proposals;
    if (pending.length) {
      const [now, after] = [pending.indexOf(this.proposal), pending.findIndex((one) => one.start >= frame)];
      const index = now >= 0 ? now + way : way > 0 ? Math.max(after, 0) : Math.max(after, 0) - 1;
      return this.review(pending.at(index % pending.length));
    }
    const onsets = [];
    let lastMoved = -Infinity;
    this.motion.forEach((level, index) => {
      if (level && times[index] - lastMoved > PAUSE_SECONDS) onsets.push(index);
      if (level) lastMoved = times[index];
    });
    const goal = way > 0 ? onsets.find((onset) => onset > frame) : onsets.findLast((onset) => onset < frame);
    if (goal === undefined) return this.say(this.surveyed ? "No more motion that way." : "Still looking for motion…");
    // Nothing can have happened while nothing moved.
    if (way > 0) this.player.watch(Math.max(frame, this.motion.subarray(0, goal).findLastIndex(Boolean) + 1), goal);
    this.player.seek(goal);
  }

  select(event, frame = event.start) {
    Object.assign(this, { selected: event, proposal: null });
    this.player.seek(frame);
  }

  // Editing

  change(edit) {
    this.store.change([this.video, this.player?.frame ?? 0], edit);
  }

  /** `edit` gets this video's work, which joins the labels with that. */
  #work(edit) {
    this.change((doc) => {
      const work = (doc.videos[this.video] ??= { events: [], unreviewed: this.unreviewed });
      edit(work);
      work.events.sort((a, b) => a.start - b.start);
    });
  }

  /** Watching alone reviews nothing: someone who only previews a video has not judged it. */
  #judged(work, { start, end }) {
    const before = this.player.watched.filter(([a]) => a <= end).map(([a, b]) => [a, Math.min(b, end)]);
    work.unreviewed = [...before, [start, end]].reduce(without, work.unreviewed);
  }

  travel(direction) {
    const place = this.store[direction]();
    if (!place) return;
    Object.assign(this, { selected: null, draft: null, proposal: null });
    if (place[0] === this.video) this.player?.seek(place[1]);
    else this.open(...place);
  }

  /** The frame on screen, which is what the user means. */
  get #here() { return this.player.playing ? (this.player.shown ?? 0) : this.player.frame; }

  start() {
    Object.assign(this, { selected: null, proposal: null, tool: "point" });
    this.draft = { start: this.#here, track: this.draft?.track ?? null, point: null };
  }

  end() {
    if (!this.draft) return this.say("Press S at the event's first frame, then E at its last.");
    if (this.#here === this.draft.start) return this.say("Move on to the event's last frame first.");
    if (!this.label) return this.say("Name a label first: press L.");
    const [start, end] = [this.draft.start, this.#here].sort((a, b) => a - b);
    const point = start === this.draft.start ? this.draft.point : null;
    this.#add({ ...this.draft, label: this.label, start, end, point });
  }

  #add(event) {
    if (!event.point && this.regions.length === 1 && this.lacksRegion(event)) event.track = this.regions[0].name;
    Object.assign(this, { draft: null, selected: event });
    this.#work((work) => {
      work.events.push(event);
      this.#judged(work, event);
    });
  }

  choose(label) {
    this.label = label;
    if (this.draft && this.#here !== this.draft.start) this.end();
    this.onChange();
  }

  addLabel(text) {
    const name = text.trim().replace(/\s+/g, " ");
    if (!name) return;
    const known = [IGNORE, ...this.labels].find((label) => label.toLowerCase() === name.toLowerCase());
    if (!known) this.labels.push(name);
    this.choose(known ?? name);
  }

  /** Starts an event there, unless one is started or selected. `point` is in the video's pixels. */
  pointAt(point, region) {
    const frame = this.#here;
    const { start, end } = this.selected ?? {};
    if (!this.draft && !(start <= frame && frame <= end)) this.start();
    const event = this.draft ?? this.selected;
    if (!region && frame !== event.start) {
      this.player.seek(event.start);
      return this.say("This is the event's first frame. Click the subject here.");
    }
    this.change(() => Object.assign(event, { track: region?.name ?? null, point: region ? null : point }));
  }

  moveEdge(event, edge, frame) {
    const [low, high] = edge === "start" ? [0, event.end] : [event.start, this.player.last];
    this.#work((work) => {
      event[edge] = clamp(frame, low, high);
      work.unreviewed = without(work.unreviewed, [event.start, event.end]);
    });
  }

  remove(event) {
    this.selected = null;
    this.#work((work) => (work.events = work.events.filter((other) => other !== event)));
  }

  finish() {
    const dropped = this.proposals.map((one) => one.id);
    if (this.draft) return this.say("End the started event first, or cancel it with Esc.");
    this.#work((work) => {
      work.unreviewed = [];
      this.doc.rejected.push(...dropped);
    });
    if (dropped.length) this.say(`That rejected every proposal left in ${this.video}. Ctrl+Z undoes it.`);
    const next = this.folder.videos.slice(this.folder.videos.indexOf(this.video)).find((video) => !this.isFinished(video));
    if (next) this.open(next);
  }

  isFinished(video) {
    return this.doc.videos[video]?.unreviewed.length === 0;
  }

  // Proposals

  review(proposal) {
    Object.assign(this, { proposal, selected: null, draft: null });
    this.player.seek(proposal.start);
    this.player.play(proposal.end);
  }

  judge(accepted) {
    const { proposal } = this;
    if (!proposal) return this.proposals.length ? this.jump(1) : undefined;
    const { id, label, start, end, track, point } = proposal;
    this.proposal = null;
    if (accepted) this.#add({ label, start, end, track, point });
    else {
      this.#work((work) => {
        work.unreviewed = without(work.unreviewed, [start, end]);
        this.doc.rejected.push(id);
      });
    }
    const next = this.proposals.find((one) => one.start >= start) ?? this.proposals[0];
    if (next) this.review(next);
  }

  // Shapes

  addShape(kind, shape) {
    if (kind !== "masks") {
      let number = 1;
      while (this.doc[kind].some(({ name }) => name === kind.slice(0, -1) + number)) number++;
      shape.name = kind.slice(0, -1) + number;
      this.toName = shape;
    }
    this.tool = "point";
    this.change((doc) => doc[kind].push(shape));
  }

  /** A region's name is the same in every video, and its events follow it. */
  rename(kind, { name: old }, text) {
    const name = text.trim();
    if (!name || name === old) return this.onChange();
    if (this.doc[kind].some((shape) => shape.name === name)) return this.say(`The name ${name} is taken.`);
    this.change((doc) => {
      for (const shape of doc[kind]) if (shape.name === old) shape.name = name;
      if (kind !== "regions") return;
      for (const event of [...this.allEvents, this.draft]) if (event?.track === old) event.track = name;
    });
  }

  removeShape(kind, shape) {
    const users = kind === "regions" ? this.allEvents.filter((event) => event.track === shape.name) : [];
    if (users.length) return this.say(`${shape.name} has events. Remove them first, or move it with the Region tool.`);
    this.change((doc) => doc[kind].splice(doc[kind].indexOf(shape), 1));
  }
}
