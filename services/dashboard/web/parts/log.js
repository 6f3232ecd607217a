// A job's log: its end, kept up to date, or else the lines that match a search from its start.
import { get } from '../lib/api.js';
import { h, patch, Widget } from '../lib/dom.js';
import { bytes, counted } from '../lib/format.js';

const MOST_LINES = 5000;
const LONGEST_LINE = 10000;
/** A reader that is further behind than this skips to the end. */
const MOST_LAG_BYTES = 256 * 1024;
const END = Number.MAX_SAFE_INTEGER;
// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;

export function log(job, search) {
  return h('rt-log', { data: { job, search }, 'data-key': `${job} ${search}` });
}

function marked(text, search) {
  if (!search) return text;
  const pattern = new RegExp(`(${search.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')})`, 'i');
  return text.split(pattern).map((part, index) => (index % 2 ? h('mark', part) : part));
}

/** As a terminal would leave it. */
function visible(text) {
  const plain = text.replace(TERMINAL_CODES, '').replace(/\r+$/, '');
  const last = plain.slice(plain.lastIndexOf('\r') + 1);
  return last.length > LONGEST_LINE ? `${last.slice(0, LONGEST_LINE)}…` : last;
}

class Log extends Widget {
  connectedCallback() {
    this.status = h('p.note');
    this.box = h('div.lines', { tabindex: 0, role: 'log', 'aria-live': 'off', 'aria-label': 'The log' });
    this.replaceChildren(this.status, this.box);
    this.restart();
    super.connectedCallback();
  }

  restart() {
    this.first = null;
    this.next = 0;
    this.size = 0;
    /** By stream: the driver's line that has no end yet. */
    this.open = {};
    this.box.replaceChildren();
  }

  elementsOf(records, open) {
    const elements = [];
    for (const record of records) {
      const origin = record.source === 'worker' && `${record.function} pid=${record.pid} node=${record.node}`;
      for (const piece of record.text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
        const earlier = record.source === 'driver' && open[record.stream];
        const line = earlier || { element: h(`div.${record.stream}.${record.source}`), text: '' };
        line.text = (line.text + piece.replace('\n', '')).slice(-10 * LONGEST_LINE);
        patch(line.element, [origin && h('span.origin', origin), marked(visible(line.text), this.data.search)]);
        if (!earlier) elements.push(line.element);
        if (record.source === 'driver') open[record.stream] = piece.endsWith('\n') ? null : line;
      }
    }
    return elements;
  }

  get isAtEnd() {
    return this.box.scrollHeight - this.box.scrollTop - this.box.clientHeight < 30;
  }

  /** Adds what follows, and says whether more may be there already. */
  async readOn() {
    const { job, search } = this.data;
    const isFull = this.box.childElementCount >= MOST_LINES;
    // What somebody has scrolled back to must not move away under them.
    if (isFull && (search || !this.isAtEnd)) return false;
    const skips = !search && (this.first === null || this.size - this.next > MOST_LAG_BYTES);
    const page = await get(`jobs/${job}/lines`, skips ? { before: END } : { offset: this.next, search });
    const follows = this.isAtEnd && !search;
    if (skips) this.restart();
    const hasMoved = page.next_offset > this.next;
    [this.first, this.next, this.size] = [this.first ?? page.offset, page.next_offset, page.size];
    this.addPage(page);
    if (follows) this.box.scrollTop = this.box.scrollHeight;
    return hasMoved && !skips && this.next < this.size;
  }

  /** Each element knows the offset of its page, so that whole pages can be dropped and read again. */
  addPage(page) {
    for (const element of this.elementsOf(page.lines, this.open)) {
      element.offset = page.offset;
      this.box.append(element);
    }
    const surplus = this.box.childElementCount - MOST_LINES;
    if (surplus <= 0 || this.data.search) return;
    this.first = this.box.children[surplus].offset;
    while (this.box.firstChild.offset < this.first) this.box.firstChild.remove();
  }

  async readBack() {
    const before = this.first;
    const page = await get(`jobs/${this.data.job}/lines`, { before });
    if (before !== this.first) return;
    const below = this.box.scrollHeight - this.box.scrollTop;
    for (const element of this.elementsOf(page.lines, {}).reverse()) {
      element.offset = page.offset;
      this.box.prepend(element);
    }
    this.first = page.offset;
    this.box.scrollTop = this.box.scrollHeight - below;
    this.describe();
  }

  describe() {
    const lines = this.box.childElementCount;
    if (this.data.search) {
      const extent = this.next < this.size && lines ? `the first ${bytes(this.next)} of ` : '';
      return patch(this.status, `${counted(lines, 'matching line')} in ${extent}${bytes(this.size)}.`);
    }
    if (!this.first) return patch(this.status, lines ? counted(lines, 'line') : 'No output so far.');
    const onclick = () => this.readBack().catch((error) => patch(this.status, error.message));
    patch(this.status, [`The last ${bytes(this.size - this.first)} of ${bytes(this.size)}. `,
      h('button', { onclick }, 'Show earlier lines')]);
  }

  async draw() {
    if (this.isReading) return;
    this.isReading = true;
    try {
      while (this.isConnected && (await this.readOn())) this.describe();
      this.describe();
    } catch (error) {
      patch(this.status, error.message);
    }
    this.isReading = false;
  }
}

customElements.define('rt-log', Log);
