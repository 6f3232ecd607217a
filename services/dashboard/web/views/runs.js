// What jobs publish through rt::Run.
import { address, addressWith, query } from '../lib/address.js';
import { get, getPage } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, moment, number } from '../lib/format.js';
import { badge, card, empty, heading, link, note, silentNote } from '../parts/basics.js';
import { chart } from '../parts/chart.js';
import { menu, pageOf, pager, searchBox, toolbar } from '../parts/filters.js';
import { parallel } from '../parts/parallel.js';
import { cell, table } from '../parts/table.js';

const ROWS_A_PAGE = 50;
const RUNS_A_PAGE = 5;
const PARALLEL = ' (parallel coordinates)';

const byName = new Intl.Collator('en', { numeric: true }).compare;
const howTo = () => ['No runs. A job makes one with ', h('code', 'rt::Run run("name"); run.log("loss", step, value);')];

function chartCard({ name, series }) {
  const lines = series.sort((a, b) => byName(a.name, b.name))
    .map((line, color) => ({ name: line.name, xs: line.steps, ys: line.values, color }));
  const total = (measure) => series.reduce((sum, line) => sum + measure(line), 0);
  const [kept, logged] = [total((line) => line.steps.length), total((line) => line.logged)];
  const last = lines.length === 1 ? lines[0].ys.at(-1) : null;
  return card(name, last !== null && h('p.figure', number(last)), chart({ label: name, series: lines }),
    logged > kept && note(`Thinned to ${count(kept)} of ${count(logged)} points.`));
}

/** `sort` in the address is a column's name, after a minus if it descends. Empty cells go last. */
function sorted(columns, rows) {
  const index = columns.findIndex((column) => [`+${column}`, `-${column}`].includes(query('sort')));
  if (index < 0) return rows;
  const sign = query('sort').startsWith('-') ? -1 : 1;
  const compare = (a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : byName(a, b));
  return rows.sort(({ [index]: a }, { [index]: b }) => (a === null) - (b === null) || sign * compare(a, b));
}

function tableCard({ name, columns, rows }) {
  if (name.endsWith(PARALLEL)) return card(name.slice(0, -PARALLEL.length), parallel({ label: name, columns, rows }));
  const classes = columns.map((_, index) => (rows.some((row) => typeof row[index] === 'string') ? 'name' : 'number'));
  const title = (column, index) => {
    const order = { [`+${column}`]: 'ascending', [`-${column}`]: 'descending' }[query('sort')];
    const next = { ascending: `-${column}`, descending: '' }[order] ?? `+${column}`;
    return h('th', { class: classes[index], scope: 'col', 'aria-sort': order },
      link(addressWith({ sort: next }), column));
  };
  const show = (value, index) => cell(typeof value === 'number' ? number(value) : value, classes[index]);
  return card(name, h('div.scroll.tall', { tabindex: 0 },
    h('table',
      h('thead', h('tr', columns.map(title))),
      h('tbody', sorted(columns, rows).map((row) => h('tr', row.map(show)))))));
}

function runSection(run) {
  return h('section.stack', { 'data-key': run.name },
    h('div.heading', h('h2', run.name), h('p.summary', `updated ${moment(run.updated_ms)}`)),
    h('div.stack', run.tables.map(tableCard)),
    h('div.cards.large', run.charts.sort((a, b) => byName(a.name, b.name)).map(chartCard)),
    run.tables.length + run.charts.length === 0 && empty('Nothing is published so far.'));
}

export async function runsBody(job) {
  const all = (await get(`jobs/${job}/runs`)).sort((a, b) => byName(a.name, b.name));
  if (all.length === 0) return h('section.card', empty(howTo()));
  const chosen = all.filter((run) => [run.name, ''].includes(query('run')));
  return [
    all.length > 1 && toolbar(menu('run', 'Run', [['', 'All runs'], ...all.map((run) => [run.name, run.name])])),
    chosen.length ? pageOf(chosen, RUNS_A_PAGE).map(runSection) : empty('The job has no run of this name.'),
    pager(chosen.length, RUNS_A_PAGE),
  ];
}

export async function runs() {
  const [page, jobs] = await Promise.all([getPage('runs'), get('jobs')]);
  const byId = new Map(jobs.map((job) => [job.id, job]));
  const name = query('name').toLowerCase();
  const found = page.rows.filter((run) => byId.has(run.job) && run.name.toLowerCase().includes(name));
  const some = (names) => names.slice(0, 6).join(', ') + (names.length > 6 ? ` and ${names.length - 6} more` : '');
  return {
    title: 'Runs',
    refresh: 3000,
    body: [
      heading('Runs'),
      toolbar(searchBox('name', 'Name')),
      h('section.card', table([
        ['Run', (run) => link(address(`/jobs/${run.job}/runs`, { run: run.name }), run.name), 'name'],
        ['Job', (run) => link(`/jobs/${run.job}`, `${run.job} · ${byId.get(run.job).name}`), 'name'],
        ['State', (run) => badge(byId.get(run.job).state)],
        ['Updated', (run) => moment(run.updated_ms), 'number'],
        ['Shows', (run) => some([...run.tables, ...run.charts]), 'wide'],
      ], pageOf(found, ROWS_A_PAGE), name ? 'No run matches.' : howTo()), pager(found.length, ROWS_A_PAGE)),
      silentNote(page.silent),
    ],
  };
}
