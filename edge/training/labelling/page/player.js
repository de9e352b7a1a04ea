// One video: its frames, fetched one by one so that each is exactly the one the trainer numbers.

import { ask } from "./api.js";
import { clamp, joined } from "./ranges.js";

const AHEAD = 24;
const KEPT = 400;

export class Player {
  frame = 0;
  shown = null; // the frame that `picture` holds, which may lag behind `frame`
  picture = null;
  playing = false;
  speed = 1;
  watched = [];
  #jpegs = new Map();
  #heading = 1;
  #busy = false;
  #closed = false;
  #run = null;

  constructor(name, { size, times }, onChange, onError) {
    Object.assign(this, { name, size, times, onChange, onError, last: times.length - 1 });
  }

  /** The frame that is on screen at a time. */
  at(seconds) {
    let [low, high] = [0, this.last];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.times[middle] <= seconds) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  seek(frame) {
    this.pause();
    this.#go(frame);
  }

  step(frames) {
    const from = this.frame;
    this.seek(from + frames);
    this.watch(from, this.frame);
  }

  watch(from, to) {
    this.watched = joined(this.watched, [Math.min(from, to), Math.max(from, to)]);
  }

  play(until = this.last) {
    if (this.frame === this.last) this.#go(0);
    const run = (this.#run = {});
    let [clock, before] = [this.times[this.frame], null];
    const tick = (now) => {
      if (run !== this.#run) return;
      // The clock waits for the picture, so nothing counts as watched that was never shown.
      if (this.shown === this.frame) {
        if (this.frame >= until) return this.pause();
        clock += (this.speed * Math.min(now - (before ?? now), 200)) / 1000;
        before = now;
        // A recording made only around motion has long gaps.
        if (this.times[this.frame + 1] - clock > 1) clock = this.times[this.frame + 1];
        const due = clamp(this.at(clock), this.frame, until);
        this.watch(this.frame, due);
        if (due !== this.frame) this.#go(due);
      }
      requestAnimationFrame(tick);
    };
    this.playing = true;
    requestAnimationFrame(tick);
    this.onChange();
  }

  pause() {
    this.playing = false;
    this.#run = null;
    this.onChange();
  }

  close() {
    this.#closed = true;
    this.pause();
  }

  #go(frame) {
    frame = clamp(frame, 0, this.last);
    this.#heading = Math.sign(frame - this.frame) || this.#heading;
    this.frame = frame;
    this.#show();
    this.#fetch();
    this.onChange();
  }

  async #show() {
    const frame = this.frame;
    if (frame === this.shown || !this.#jpegs.has(frame)) return;
    const picture = await createImageBitmap(this.#jpegs.get(frame));
    if (frame !== this.frame && this.shown === this.frame) return picture.close();
    this.picture?.close();
    Object.assign(this, { picture, shown: frame });
    this.onChange();
    this.#show();
  }

  /** This frame, then those the user is heading for, which hides the wait at a key frame. */
  #wanted() {
    const reach = this.playing && this.speed > 2 ? 0 : AHEAD;
    const offsets = [0, this.#heading, ...(this.playing ? [] : [-this.#heading])];
    for (let offset = 2; offset <= reach; offset++) offsets.push(offset * this.#heading);
    for (let offset = 2; offset <= reach / 2 && !this.playing; offset++) offsets.push(-offset * this.#heading);
    const frames = offsets.map((offset) => clamp(this.frame + offset, 0, this.last));
    return frames.find((frame) => !this.#jpegs.has(frame));
  }

  async #fetch() {
    if (this.#busy) return;
    this.#busy = true;
    for (let frame; !this.#closed && (frame = this.#wanted()) !== undefined; ) {
      try {
        this.#jpegs.set(frame, await ask(`frame/${frame}`, { name: this.name }));
      } catch (error) {
        this.onError(error);
        break;
      }
      if (this.#jpegs.size > KEPT) this.#jpegs.delete(this.#jpegs.keys().next().value);
      if (frame === this.frame) this.#show();
    }
    this.#busy = false;
  }
}
