import { Packed, firstAbove } from "./packed.js";

/** @typedef {import("./types.js").Shape} Shape */

export const READS = 1;
export const WRITES = 2;

/** The calls of one trace, in columns. A call is named by its index here; its id is what people see. */
export class Calls {
  /**
   * @param {import("./types.js").Timeline} timeline
   * @param {any[]} notes
   */
  constructor(timeline, notes) {
    const count = timeline.kept;
    this.count = count;
    this.summarised = timeline.summarised;
    this.notes = notes;
    this.ids = new Float64Array(count);
    this.shapes = new Int32Array(count);
    this.argumentNotes = new Int32Array(count);
    this.commandNotes = new Int32Array(count);
    this.entered = new Float64Array(count);
    this.returned = new Float64Array(count);
    this.queued = new Float64Array(count);
    this.submitted = new Float64Array(count);
    this.started = new Float64Array(count);
    this.finished = new Float64Array(count);
    /** @type {Map<number, number[]>} the ids of the events that each call waits for */
    this.waits = new Map();
    this.start = timeline.runs.reduce((start, run) => Math.min(start, run.start), Infinity);
    this.end = timeline.runs.reduce((end, run) => Math.max(end, run.end), 0);
    this.read(new Packed(timeline.calls));
    this.start = Math.min(this.start, this.end);
    // A call that never returned lasts until the recording ends.
    for (let i = 0; i < count; i++) {
      if (this.shape(i).error !== "never returned") continue;
      this.returned[i] = this.end = Math.max(this.end, timeline.end);
    }
  }

  /**
   * The order of the numbers is that of keep_call() in timeline.c.
   * @param {Packed} packed
   */
  read(packed) {
    for (let i = 0, id = 0, returned = 0; i < this.count; i++) {
      const first = packed.next(); // the shape, unless it is a leap in the ids
      this.ids[i] = id += first > 0 ? 1 : -first;
      this.shapes[i] = first > 0 ? first : packed.next();
      const shape = this.shape(i);
      this.argumentNotes[i] = packed.next();
      if (shape.program !== undefined || shape.copy) this.commandNotes[i] = packed.next();
      const entered = (this.entered[i] = returned + packed.next());
      returned = this.returned[i] = this.started[i] = this.finished[i] = entered + packed.next();
      if (shape.timed) {
        this.queued[i] = entered + packed.next();
        this.submitted[i] = this.queued[i] + packed.next();
        this.started[i] = this.submitted[i] + packed.next();
        this.finished[i] = this.started[i] + packed.next();
      }
      if (shape.waits) {
        const events = [];
        while (events.length < shape.waits) events.push(id - packed.next());
        this.waits.set(i, events);
      }
      this.start = Math.min(this.start, entered, this.started[i]);
      this.end = Math.max(this.end, this.returned[i], this.finished[i]);
    }
  }

  /**
   * @param {number} call
   * @returns {Shape}
   */
  shape(call) {
    return this.notes[this.shapes[call]];
  }

  /**
   * @param {number} call
   * @returns {import("./types.js").ArgumentsNote | null} null if there was no room for it
   */
  argumentsNote(call) {
    return this.notes[this.argumentNotes[call]];
  }

  /**
   * @param {number} call
   * @returns {import("./types.js").CommandNote}
   */
  commandNote(call) {
    return this.notes[this.commandNotes[call]] || {};
  }

  /**
   * The call with this id, or -1 if the page does not hold it.
   * @param {number} id
   */
  find(id) {
    const call = firstAbove(this.ids, id) - 1;
    return this.ids[call] === id ? call : -1;
  }

  /**
   * The calls whose shape passes a test, which is run once for each shape.
   * @param {(shape: Shape) => unknown} test
   */
  where(test) {
    const passes = this.remembering(test);
    const found = [];
    for (let i = 0; i < this.count; i++) if (passes(this.shapes[i])) found.push(i);
    return found;
  }

  /**
   * Turns a test of a note into a test of its number, which is quick when it is repeated.
   * @param {(note: any) => unknown} test
   * @returns {(number: number) => boolean}
   */
  remembering(test) {
    const answers = new Int8Array(this.notes.length);
    answers[0] = -1;
    return (number) => (answers[number] || (answers[number] = test(this.notes[number]) ? 1 : -1)) > 0;
  }

  /**
   * How a call is tied to others: by events, and by the memory that it reads or writes.
   * @param {number} call
   */
  dependencies(call) {
    const id = this.ids[call];
    const awaited = (this.waits.get(call) || [])
      .map((event) => this.find(event))
      .filter((other) => other >= 0);
    const waiting = [];
    for (const [other, events] of this.waits) if (events.includes(id)) waiting.push(other);
    return { awaited, waiting, writers: this.lastWriters(call), readers: this.nextReaders(call) };
  }

  /**
   * The later calls that could read what this one writes, up to the next that could write there.
   * @param {number} call
   */
  nextReaders(call) {
    let written = (this.shape(call).touches || []).filter(([, access]) => access & WRITES);
    const readers = [];
    for (let i = call + 1; i < this.count && written.length; i++) {
      if (this.summarised && this.ids[i - 1] + 1 !== this.ids[i]) break;
      const touches = this.shape(i).touches || [];
      /** @type {(access: number, write: import("./types.js").Touch) => boolean} */
      const meets = (access, write) => touches.some((touch) => touch[1] & access && aliases(touch, write));
      if (written.some((write) => meets(READS, write))) readers.push(i);
      if (touches.length) written = written.filter((write) => !meets(WRITES, write));
    }
    return readers;
  }

  /**
   * The last earlier calls that could write what this one reads. The search ends at a summarised stretch.
   * @param {number} call
   */
  lastWriters(call) {
    let wanted = (this.shape(call).touches || []).filter(([, access]) => access & READS);
    const writers = [];
    for (let i = call - 1; i >= 0 && wanted.length; i--) {
      if (this.summarised && this.ids[i] + 1 !== this.ids[i + 1]) break;
      const touches = this.shape(i).touches;
      if (!touches) continue;
      const before = wanted.length;
      wanted = wanted.filter((read) => !touches.some((touch) => touch[1] & WRITES && aliases(touch, read)));
      if (wanted.length < before) writers.push(i);
    }
    return writers;
  }
}

/**
 * Whether two touches are of one object, or of an object and a part of it.
 * @param {import("./types.js").Touch} a
 * @param {import("./types.js").Touch} b
 */
export function aliases([a, , rootOfA], [b, , rootOfB]) {
  return a === b || a === rootOfB || b === rootOfA;
}

/** @param {Shape} shape */
export function nameOf(shape) {
  return shape.kernel || shape.mark || shape.function;
}
