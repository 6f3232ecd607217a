// Tables that several views have: jobs, their progress, and what waits.
import { address } from '../lib/address.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, duration, moment } from '../lib/format.js';
import { badge, card, jobLink, link, meter, sentence } from './basics.js';
import { table } from './table.js';

const STATES = [['good', 'finished'], ['bad', 'failed'], ['busy', 'running'], ['wait', 'pending']];

function sumOf(functions) {
  const total = (key) => [key, functions.reduce((sum, row) => sum + row[key], 0)];
  return Object.fromEntries(['submitted', 'pending', 'running', 'finished', 'failed'].map(total));
}

export function progress(counts) {
  if (!counts.submitted) return null;
  const parts = STATES.map(([tone, state]) => [tone, counts[state], `${count(counts[state])} ${state}`]);
  return h('div.usage', meter(parts, counts.submitted),
    h('span', `${count(counts.finished)} of ${count(counts.submitted)}`));
}

/** The history has the counts of an ended job, so the nodes are asked only about the others. */
export async function withCounts(jobs) {
  const running = jobs.filter((job) => job.state === 'running');
  const functions = running.length ? await get('functions', { job: running.length === 1 ? running[0].id : '' }) : [];
  return jobs.map((job) => ({ ...job, tasks: job.tasks ?? sumOf(functions.filter((row) => row.job === job.id)) }));
}

export function jobTable(jobs, nothing = ['None yet. Try ', h('code', 'rt submit job.cpp'), '.']) {
  return table([
    ['Job', (job) => jobLink(job.id)],
    ['Name', (job) => link(`/jobs/${job.id}`, job.name), 'name'],
    ['State', (job) => badge(job.state)],
    ['Tasks', (job) => progress(job.tasks), 'bar'],
    ['Started', (job) => moment(job.started_ms), 'number'],
    ['Time', (job) => job.seconds !== null && duration(job.seconds), 'number'],
    ['Message', (job) => sentence(job.message.split('\n')[0].slice(0, 200)), 'wide'],
  ], jobs, nothing);
}

export function demandCard({ rows, total }) {
  if (rows.length === 0) return null;
  const listOf = (row) =>
    address(`/${row.kind === 'reservations' ? 'groups' : row.kind}`, { job: row.job, state: 'pending' });
  const nounOf = (row) => (row.count === 1 ? row.kind.slice(0, -1) : row.kind);
  return card('Waiting for resources', table([
    ['What', (row) => link(listOf(row), `${count(row.count)} ${row.kind === 'actors' ? 'for actors' : nounOf(row)}`)],
    ['Job', (row) => jobLink(row.job)],
    ['First in line', (row) => sentence(row.first), 'name'],
    ['Since', (row) => row.since_us > 0 && moment(row.since_us / 1000), 'number'],
    ['Why', (row) => h('span', { class: row.is_impossible ? 'alarm' : null }, sentence(row.detail)), 'wide'],
  ], rows), total > rows.length && h('p.note', `And ${count(total - rows.length)} other kinds of request.`));
}
