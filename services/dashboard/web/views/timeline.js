import { address, query } from '../lib/address.js';
import { get, getPage } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, counted, duration } from '../lib/format.js';
import { card, empty, heading, note, silentNote, taskLink } from '../parts/basics.js';
import { colorOf } from '../parts/chart.js';
import { jobMenu, pageOf, pager, toolbar } from '../parts/filters.js';
import { lanes } from '../parts/lanes.js';
import { table } from '../parts/table.js';

const MOST_SPANS = 20000;
const MOST_NAMED = 10;
const STEPS_A_PAGE = 20;

const micro = (us) => duration(us / 1e6);

function zoomButtons() {
  const button = (words, scale) =>
    h('button', { onclick: () => document.querySelector('rt-lanes').adjust(scale, 0.5, 0) }, words);
  return [button('Zoom in', 0.5), button('Zoom out', 2), button('Fit', Infinity)];
}

function key(colors, spans) {
  const named = ([name, index]) => h('li', h('span.swatch', { style: colorOf(index) }), name);
  return h('ul.legend', [...colors].slice(0, MOST_NAMED).map(named),
    spans.some((span) => span.failed) && h('li', h('span.swatch.bad'), 'failed'),
    h('li', h('span.swatch.outline'), 'critical path'));
}

function criticalPath(spans) {
  const path = spans.filter((span) => span.critical).sort((a, b) => a.job - b.job || a.start_us - b.start_us);
  const sum = (from, to) => micro(path.reduce((us, span) => us + span[to] - span[from], 0));
  return card('Critical path',
    note(`${counted(path.length, 'task')} ran for ${sum('start_us', 'end_us')}, `,
      `and waited ${sum('ready_us', 'start_us')} for a worker.`),
    table([
      ['Id', (span) => taskLink(span.id)],
      ['Name', (span) => span.name, 'wide'],
      ['Waited', (span) => micro(span.start_us - span.ready_us), 'number'],
      ['Ran', (span) => micro(span.end_us - span.start_us), 'number'],
    ], pageOf(path, STEPS_A_PAGE), 'No tasks on this page.'),
    pager(path.length, STEPS_A_PAGE));
}

/** Job 0 stands for all jobs. */
export async function timelineBody(job, menu) {
  const { rows: data, silent } = await getPage('timeline', { job, limit: MOST_SPANS });
  const { spans, dropped } = data;
  const omissions = [silentNote(silent), dropped > 0 && note(`Earlier tasks that are not shown: ${count(dropped)}.`)];
  if (spans.length === 0) {
    return [toolbar(menu), h('section.card', empty('A task appears here when it has ended.')), omissions];
  }
  const names = new Set(spans.filter((span) => !span.failed).map((span) => span.name));
  const colors = new Map([...names].sort().map((name, index) => [name, index]));
  return [
    toolbar(menu, zoomButtons(),
      h('p.summary', `${counted(spans.length, 'task')}. Drag to move; Ctrl and the wheel zoom.`),
      h('a.button', { href: address('/api/rt/trace', { job }), download: 'timeline.json' }, 'Trace for Perfetto')),
    h('section.card', lanes({ ...data, colors }), key(colors, spans), omissions),
    criticalPath(spans),
  ];
}

export async function timeline() {
  const jobs = await get('jobs', { limit: 100 });
  const job = query('job') || jobs.at(-1)?.id || 0;
  const body = [heading('Timeline'), await timelineBody(job, jobMenu(jobs, job, 0))];
  return { title: 'Timeline', refresh: 3000, body };
}
