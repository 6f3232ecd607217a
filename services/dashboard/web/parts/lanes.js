// Tasks as bars on a lane for each worker. Its data is the timeline's, with `colors` by name.
// The range in view is in the address as `from` and `to`, in microseconds of the date.
import { addressWith, go, query } from '../lib/address.js';
import { h, patch, svg, Widget } from '../lib/dom.js';
import { duration, multiplesWithin, roundStep } from '../lib/format.js';
import { colorOf } from './chart.js';

const [AXIS, LANE, BAR, LETTER] = [26, 26, 18, 6.6];
const LEAST_RANGE_US = 20;

export function lanes(data) {
  const label = 'Timeline. Plus and minus zoom, the arrows move, and 0 fits.';
  return h('rt-lanes', { data, tabindex: 0, role: 'group', 'aria-label': label });
}

/** Bars that touch on the screen become one, so a path stays short however many tasks there are. */
function pathOf(bars, top, height) {
  const runs = [];
  for (const bar of bars) {
    const last = runs.at(-1);
    if (last?.lane === bar.lane && bar.left < last.right + 0.3) last.right = Math.max(last.right, bar.right);
    else runs.push({ lane: bar.lane, left: bar.left, right: bar.right });
  }
  const box = (run) => `M${run.left.toFixed(1)},${AXIS + run.lane * LANE + top}H${run.right.toFixed(1)}v${height}`;
  return runs.map((run) => `${box(run)}H${run.left.toFixed(1)}Z`).join('');
}

function tickLabel(us, step) {
  const [unit, name] = step >= 1e5 ? [1e6, 's'] : step >= 100 ? [1e3, 'ms'] : [1, 'µs'];
  return `${(us / unit).toLocaleString('en')} ${name}`;
}

class Lanes extends Widget {
  constructor() {
    super();
    this.bars = [];
    this.addEventListener('wheel', (event) => this.onWheel(event), { passive: false });
    this.addEventListener('keydown', (event) => this.onKey(event));
    this.addEventListener('pointerdown', () => (this.dragged = 0));
    this.addEventListener('pointermove', (event) => this.onMove(event));
    this.addEventListener('pointerleave', () => this.point(null));
    this.addEventListener('click', () => this.dragged < 4 && this.pointed && go(`/tasks/${this.pointed.span.id}`));
  }

  get margin() {
    return Math.min(150, this.clientWidth / 4);
  }

  get whole() {
    const first = this.data.spans.reduce((us, span) => Math.min(us, span.start_us), Infinity);
    return [first, this.data.spans.reduce((us, span) => Math.max(us, span.end_us), first + LEAST_RANGE_US)];
  }

  get range() {
    const asked = this.unsaved ?? [Number(query('from')), Number(query('to'))];
    return asked[0] > 0 && asked[1] > asked[0] ? asked : this.whole;
  }

  /** Scales the range about the point at `share` of its width, and moves it by `shift` widths. */
  adjust(scale, share, shift) {
    const [[from, to], [first, last]] = [this.range, this.whole];
    const size = Math.min(last - first, Math.max(LEAST_RANGE_US, (to - from) * scale));
    const start = Math.max(first, Math.min(last - size, from + (to - from - size) * share + size * shift));
    this.unsaved = size === last - first ? ['', ''] : [Math.round(start), Math.round(start + size)];
    this.pointed = null;
    this.draw();
    // Browsers limit how often the address may change.
    clearTimeout(this.saving);
    this.saving = setTimeout(() => {
      if (this.isConnected) history.replaceState(null, '', addressWith({ from: this.unsaved[0], to: this.unsaved[1] }));
      this.unsaved = null;
    }, 200);
  }

  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const room = this.clientWidth - this.margin;
    const share = (event.clientX - this.getBoundingClientRect().left - this.margin) / room;
    this.adjust(event.ctrlKey || event.metaKey ? 1.004 ** event.deltaY : 1, share, event.deltaX / room);
  }

  onKey({ key }) {
    const scale = { '+': 0.5, '=': 0.5, '-': 2, 0: Infinity }[key];
    const shift = { ArrowLeft: -0.2, ArrowRight: 0.2 }[key];
    if (scale || shift) this.adjust(scale ?? 1, 0.5, shift ?? 0);
  }

  onMove(event) {
    if (event.buttons === 1) {
      this.dragged += Math.abs(event.movementX);
      if (this.dragged >= 4) return this.adjust(1, 0, -event.movementX / (this.clientWidth - this.margin));
    }
    const box = this.getBoundingClientRect();
    const [x, lane] = [event.clientX - box.left, Math.floor((event.clientY - box.top - AXIS) / LANE)];
    const within = (slack) =>
      this.bars.find((bar) => bar.lane === lane && x > bar.left - slack && x < bar.right + slack);
    const bar = within(0) ?? within(3);
    this.point(bar && { ...bar, x });
  }

  point(bar) {
    this.pointed = bar;
    if (this.children[1]) patch(this.children[1], this.tip());
  }

  tip() {
    if (!this.pointed) return null;
    const { span, lane, x } = this.pointed;
    const side = x > this.clientWidth / 2 ? { right: `${this.clientWidth - x}px` } : { left: `${x}px` };
    const row = (name, us) => h('div', h('span', name), h('b', duration(us / 1e6)));
    return h('div.tip', { style: { ...side, top: `${AXIS + (lane + 1) * LANE}px` } },
      h('p', span.name, span.failed && ' · failed', span.critical && ' · critical'),
      row('ran', span.end_us - span.start_us), row('waited', span.start_us - span.ready_us));
  }

  drawBars() {
    const byColor = new Map();
    for (const bar of this.bars) {
      const color = bar.span.failed ? 'var(--bad)' : colorOf(this.data.colors.get(bar.span.name)).color;
      if (!byColor.has(color)) byColor.set(color, []);
      byColor.get(color).push(bar);
    }
    const name = ({ span, lane, left, right }) => {
      const room = Math.floor((right - left - 10) / LETTER);
      const text = span.name.length > room ? `${span.name.slice(0, room - 1)}…` : span.name;
      return svg('text', { x: left + 5, y: AXIS + lane * LANE + 16 }, text);
    };
    return [
      svg('g.bars', [...byColor].map(([color, bars]) => svg('path', { style: { color }, d: pathOf(bars, 3, BAR) }))),
      svg('path.critical', { d: pathOf(this.bars.filter((bar) => bar.span.critical), 3, BAR) }),
      svg('g.names', this.bars.filter((bar) => bar.right - bar.left > 44).map(name)),
    ];
  }

  draw() {
    const { margin, clientWidth: width } = this;
    const [[from, to], [origin]] = [this.range, this.whole];
    const x = (us) => margin + ((width - margin) * (us - from)) / (to - from);
    this.bars = this.data.spans.filter((span) => span.end_us >= from && span.start_us <= to).map((span) => {
      const left = Math.min(width - 2, Math.max(margin, x(span.start_us)));
      return { span, lane: span.lane, left, right: Math.min(width - 1, Math.max(left + 1, x(span.end_us) - 1)) };
    });
    const step = roundStep(to - from, Math.max(2, (width - margin) / 110));
    const ticks = multiplesWithin(from - origin, to - origin, step);
    const height = AXIS + LANE * this.data.lanes.length;
    const letters = Math.floor(margin / LETTER) - 1;
    const title = (lane, index) =>
      svg('text', { x: 0, y: AXIS + index * LANE + 16 }, `${lane.node} · ${lane.pid}`.slice(-letters));
    const label = (us) =>
      x(origin + us) < width - 50 && svg('text', { x: x(origin + us) + 4, y: 14 }, tickLabel(us, step));
    patch(this, [
      svg('svg', { width, height, 'aria-hidden': 'true' },
        svg('path.grid', { d: ticks.map((us) => `M${Math.round(x(origin + us)) + 0.5},4V${height}`).join('') }),
        svg('g', ticks.map(label)), svg('g', this.data.lanes.map(title)), this.drawBars()),
      h('div', this.tip()),
    ]);
  }
}

customElements.define('rt-lanes', Lanes);
