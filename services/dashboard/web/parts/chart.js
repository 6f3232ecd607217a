// A line chart. Its data: { label, series: [{ name, xs, ys, color, style }], formatY, height, times, capacity }.
// `times` is the [first, last] of an axis of time, and `capacity` fixes the other axis from 0 to there.
import { h, patch, svg, Widget } from '../lib/dom.js';
import { clock, multiplesWithin, number, roundStep, short } from '../lib/format.js';

const MARGIN = { left: 58, right: 10, top: 10, bottom: 22 };
const MOST_NAMED = 12;
const TIME_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800].map((seconds) => seconds * 1000);

export const chart = (data) => h('rt-chart', { data, tabindex: 0, role: 'group', 'aria-label': data.label });

export const colorOf = (index) => ({ color: `var(--series-${index % 10})` });

function extent(lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of lists.flat()) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return [0, 1];
  const pad = high - low > Math.abs(high) * 1e-12 ? 0 : Math.abs(high) / 10 || 1;
  return [low - pad, high + pad];
}

function verticalAxis({ series, capacity }) {
  const [low, high] = extent(series.map((line) => line.ys));
  if (capacity) {
    const top = series.some((line) => line.ys.some((y) => y > capacity)) ? high : capacity;
    return { low: 0, high: top, ticks: [0, top / 2, top] };
  }
  const step = roundStep(high - low, 5);
  const [bottom, top] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  return { low: bottom, high: top, ticks: multiplesWithin(bottom, top, step) };
}

function horizontalAxis({ series, times }, room) {
  const [low, high] = times ?? extent(series.map((line) => line.xs));
  const parts = Math.max(2, room / 70);
  if (times) {
    const step = TIME_STEPS.find((each) => each * parts >= high - low) ?? TIME_STEPS.at(-1);
    const format = (ms) => clock(ms).slice(0, step < 60000 ? 8 : 5);
    return { low, high, ticks: multiplesWithin(low, high, step), format };
  }
  const least = series.every((line) => line.xs.every(Number.isInteger)) ? 1 : 0;
  const step = Math.max(least, roundStep(high - low, parts));
  return { low, high, ticks: multiplesWithin(low, high, step), format: short };
}

function nearest(xs, x) {
  return xs.reduce((best, each, index) => (Math.abs(each - x) < Math.abs(xs[best] - x) ? index : best), 0);
}

function drawLine({ xs, ys, color, style = '' }, x, y, floor) {
  const known = (index) => typeof ys[index] === 'number';
  // A move to the same place leaves a dot, so a point between gaps shows.
  const step = (_, i) => {
    const at = `${x(xs[i]).toFixed(1)},${y(ys[i]).toFixed(1)}`;
    return known(i) ? `${known(i - 1) ? 'L' : `M${at}L`}${at}` : '';
  };
  const d = xs.map(step).join('');
  const dot = (each, i) => known(i) && svg('circle', { cx: x(each), cy: y(ys[i]), r: 2.5 });
  return svg('g', { style: colorOf(color) },
    style === 'filled' && d && svg('path.area', { d: `${d}V${floor}H${x(xs[0])}Z` }),
    svg('path', { class: `line ${style}`, d }),
    !style && xs.length <= 30 && xs.map(dot));
}

class Chart extends Widget {
  constructor() {
    super();
    this.cursor = null;
    const point = (share) => {
      this.cursor = share;
      this.draw();
    };
    this.addEventListener('pointermove', (event) => {
      const across = event.clientX - this.getBoundingClientRect().left - MARGIN.left;
      point(Math.min(1, Math.max(0, across / (this.clientWidth - MARGIN.left - MARGIN.right))));
    });
    for (const name of ['pointerleave', 'blur']) this.addEventListener(name, () => point(null));
    this.addEventListener('keydown', (event) => {
      const move = { ArrowLeft: -0.02, ArrowRight: 0.02 }[event.key];
      if (move) point(Math.min(1, Math.max(0, (this.cursor ?? 1) + move)));
    });
  }

  /** The marks and the tip for the points nearest to the cursor. */
  reading(across, x, y, floor) {
    const { series, times, formatY = number } = this.data;
    const wanted = across.low + this.cursor * (across.high - across.low);
    const points = series.filter((line) => line.xs.length).map((line) => {
      const index = nearest(line.xs, wanted);
      return { line, x: line.xs[index], y: line.ys[index] };
    });
    if (this.cursor === null || points.length === 0) return [];
    const at = points[nearest(points.map((each) => each.x), wanted)].x;
    const near = points.filter((each) => each.y !== null && Math.abs(x(each.x) - x(at)) < 6).slice(0, MOST_NAMED);
    const isLeft = x(at) > this.clientWidth / 2;
    const place = isLeft ? { right: `${this.clientWidth - x(at) + 10}px` } : { left: `${x(at) + 10}px` };
    const mark = (each) => svg('circle', { cx: x(each.x), cy: y(each.y), r: 3.5, style: colorOf(each.line.color) });
    const row = ({ line, y: value }) =>
      h('div', h('span.swatch', { style: colorOf(line.color) }), h('span', line.name), h('b', formatY(value)));
    return [
      svg('g', svg('path.cursor', { d: `M${x(at)},${MARGIN.top}V${floor}` }), near.map(mark)),
      h('div.tip', { style: place, role: 'status' }, h('p', times ? clock(at) : `step ${number(at)}`), near.map(row)),
    ];
  }

  draw() {
    const { series, height = 220, formatY = short } = this.data;
    const width = this.clientWidth;
    const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
    const across = horizontalAxis(this.data, right - MARGIN.left);
    const up = verticalAxis(this.data);
    const x = (value) => MARGIN.left + ((right - MARGIN.left) * (value - across.low)) / (across.high - across.low);
    const y = (value) => floor - ((floor - MARGIN.top) * (value - up.low)) / (up.high - up.low);
    const [marks, tip] = this.cursor === null ? [] : this.reading(across, x, y, floor);
    const grid = up.ticks.map((tick) => `M${MARGIN.left},${Math.round(y(tick)) + 0.5}H${right}`).join('');
    const label = (tick) => {
      const text = across.format(tick);
      return svg('text', { x: Math.min(x(tick), width - 3.2 * text.length), y: height - 5 }, text);
    };
    const named = series.filter((line) => line.name);
    const key = (line) => h('li', h('span', { class: `swatch ${line.style}`, style: colorOf(line.color) }), line.name);
    patch(this, [
      svg('svg', { width, height, 'aria-hidden': 'true' },
        svg('path.grid', { d: grid }),
        svg('g.ends', up.ticks.map((tick) => svg('text', { x: MARGIN.left - 8, y: y(tick) + 4 }, formatY(tick)))),
        svg('g.middles', across.ticks.map(label)),
        svg('g', series.map((line) => drawLine(line, x, y, floor))),
        marks),
      h('ul.legend', named.slice(0, MOST_NAMED).map(key),
        named.length > MOST_NAMED && h('li', `and ${named.length - MOST_NAMED} more`)),
      tip,
    ]);
  }
}

customElements.define('rt-chart', Chart);
