// Parallel coordinates. Its data: { label, columns, rows }, with the rows that matter most first.
import { h, patch, svg, Widget } from '../lib/dom.js';
import { number, short } from '../lib/format.js';
import { colorOf } from './chart.js';

const HEIGHT = 300;
const MARGIN = { side: 92, top: 30, bottom: 14 };
const LEAST_GAP = 96;
const MOST_LABELS = 12;

export const parallel = (data) => h('rt-parallel', { data, tabindex: 0, role: 'group', 'aria-label': data.label });

/** `share` gives a value's height from 0 to 1. Numbers that span over a factor of 30 get a log scale. */
function axisOf(values) {
  const known = values.filter((value) => value !== null);
  if (known.some((value) => typeof value === 'string')) {
    const names = [...new Set(known.map(String))].sort(new Intl.Collator('en', { numeric: true }).compare);
    const share = (value) => (names.indexOf(String(value)) + 0.5) / names.length;
    return { share, ticks: names.slice(0, MOST_LABELS), format: (name) => name.slice(0, 14) };
  }
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const isLog = low > 0 && high / low > 30;
  const scale = isLog ? Math.log : (value) => value;
  const share = (value) => (high > low ? (scale(value) - scale(low)) / (scale(high) - scale(low)) : 0.5);
  return { share, ticks: known.length ? [...new Set([low, high])] : [], format: short, isLog };
}

class Parallel extends Widget {
  constructor() {
    super();
    this.chosen = 0;
    const choose = (index) => {
      this.chosen = Math.min(this.data.rows.length - 1, Math.max(0, index));
      this.draw();
    };
    this.addEventListener('pointerover', ({ target }) => target.dataset.row && choose(Number(target.dataset.row)));
    this.addEventListener('pointerleave', () => choose(0));
    this.addEventListener('keydown', (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (move) choose(this.chosen + move);
    });
  }

  draw() {
    const { columns, rows } = this.data;
    const width = Math.max(this.clientWidth, 2 * MARGIN.side + LEAST_GAP * (columns.length - 1));
    const axes = columns.map((_, index) => axisOf(rows.map((row) => row[index])));
    const x = (index) => MARGIN.side + ((width - 2 * MARGIN.side) * index) / Math.max(1, columns.length - 1);
    const y = (index, value) =>
      HEIGHT - MARGIN.bottom - axes[index].share(value) * (HEIGHT - MARGIN.top - MARGIN.bottom);
    // A row passes over an axis on which it has no value.
    const d = (row) =>
      'M' + row.flatMap((value, i) => (value === null ? [] : `${x(i)},${y(i, value).toFixed(1)}`)).join('L');
    const opacity = (index) => 0.08 + 0.6 * (1 - index / rows.length) ** 3;
    const line = (row, index) =>
      svg('path.line', { d: d(row), 'data-row': String(index), style: { opacity: opacity(index) } });
    const axis = ({ ticks, format, isLog }, i) => [
      svg('path.axis', { d: `M${x(i)},${MARGIN.top}V${HEIGHT - MARGIN.bottom}` }),
      svg('text.middles', { x: x(i), y: 12 }, columns[i].slice(0, 20) + (isLog ? ' (log)' : '')),
      ticks.map((tick) => svg('text.ends', { x: x(i) - 5, y: y(i, tick) + 4 }, format(tick))),
    ];
    const chosen = rows[this.chosen] ?? [];
    const reading = (value, i) =>
      value !== null && h('li', `${columns[i]} `, h('b', typeof value === 'number' ? number(value) : value));
    patch(this, [
      h('div.scroll',
        svg('svg', { width, height: HEIGHT, 'aria-hidden': 'true' },
          svg('g', { style: colorOf(0) }, rows.map(line).reverse()),
          chosen.length > 0 && svg('path.line.chosen', { d: d(chosen), style: colorOf(1) }),
          svg('g', axes.map(axis)))),
      h('ul.legend', { role: 'status' }, chosen.map(reading)),
    ]);
  }
}

customElements.define('rt-parallel', Parallel);
