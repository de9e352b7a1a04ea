// The document being edited (see document.py), with undo and autosave.

import { ask } from "./api.js";

const UNDO_STEPS = 200;
const RETRY_MS = 2000;

export class Store {
  past = [];
  future = [];
  unsaved = false;
  failure = null;
  #saving = false;

  constructor({ version, ...doc }, onChange) {
    Object.assign(this, { version, doc, onChange });
  }

  /** `place` is where the user stood, and is handed back by undo and redo. */
  change(place, edit) {
    const before = JSON.stringify(this.doc);
    edit(this.doc);
    if (JSON.stringify(this.doc) === before) return this.onChange();
    this.past = [...this.past.slice(-UNDO_STEPS), { text: before, place }];
    this.future = [];
    this.#changed();
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  #travel(from, to) {
    if (!from.length) return null;
    const { text, place } = from.pop();
    to.push({ text: JSON.stringify(this.doc), place });
    this.doc = JSON.parse(text);
    this.#changed();
    return place;
  }

  async #changed() {
    this.unsaved = true;
    this.onChange();
    if (this.#saving) return;
    this.#saving = true;
    while (this.unsaved) {
      const sent = JSON.stringify(this.doc);
      try {
        const body = JSON.stringify({ ...this.doc, version: this.version });
        this.version = (await ask("document", {}, { method: "PUT", body })).version;
        this.failure = null;
        this.unsaved = sent !== JSON.stringify(this.doc);
      } catch (error) {
        this.failure = error.message;
      }
      this.onChange();
      if (this.failure) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.#saving = false;
  }
}
