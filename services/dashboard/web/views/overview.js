// A job's first tab: what went wrong, how far each function is, and what waits.
import { address } from '../lib/address.js';
import { get, getPage } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { bytes, count, counted, duration, moment } from '../lib/format.js';
import { card, facts, jobLink, link, note, silentNote, taskLink } from '../parts/basics.js';
import { table } from '../parts/table.js';
import { demandCard, progress } from '../parts/work.js';

const MOST_FAILURES = 20;
const MOST_NAMED = 10;

const tasksOf = (row, state) => address(`/jobs/${row.job}/tasks`, { state, name: row.function });

function failure(row, index) {
  const role = !row.is_cause ? 'Followed' : index === 0 ? 'First cause' : 'Also failed';
  return h('details.failure', { open: index === 0, 'data-key': row.function },
    h('summary', h(`span.badge.${row.is_cause ? 'bad' : 'idle'}`, role), h('code', row.function),
      h('span.summary', `${row.error_type} · ${counted(row.failed, 'task')}`,
        row.failed_us > 0 && ` · ${moment(row.failed_us / 1000)}`)),
    h('pre', row.error),
    note('The first was ', taskLink(row.first_failure), '. ', link(tasksOf(row, 'failed'), 'See all')));
}

function failures(job, functions) {
  const failed = functions.filter((row) => row.first_failure)
    .sort((a, b) => b.is_cause - a.is_cause || a.failed_us - b.failed_us);
  // Stopping a job cancels its tasks, which is no news.
  const shown = failed.filter((row) => row.is_cause || job.state !== 'stopped').slice(0, MOST_FAILURES);
  const hasFailed = job.state === 'failed';
  if (shown.length === 0 && !hasFailed) return null;
  return card('Failures', shown.map(failure),
    hasFailed && h('details.failure', { open: !shown[0]?.is_cause, 'data-key': '' },
      h('summary', h('span.badge.bad', 'The job'), `exited with status ${job.exit_code}`),
      job.message && h('pre', job.message),
      note(link(`/jobs/${job.id}/log`, 'Read its log'))));
}

function functionTable(job, functions) {
  const column = (title, state) =>
    [title, (row) => row[state] > 0 && link(tasksOf(row, state), count(row[state])), 'number'];
  const ended = (row) => row.finished + row.failed;
  const nothing = job.tasks?.submitted ? 'The nodes no longer have these counts.' : 'No tasks so far.';
  return table([
    ['Function', (row) => link(tasksOf(row), row.function), 'name'],
    ['Progress', progress, 'bar wide'],
    column('Pending', 'pending'), column('Running', 'running'),
    column('Finished', 'finished'), column('Failed', 'failed'),
    ['Retried', (row) => row.retried > 0 && count(row.retried), 'number'],
    ['Mean time', (row) => ended(row) > 0 && duration(row.seconds / ended(row)), 'number'],
  ], functions, nothing);
}

async function placeInQueue(job) {
  const jobs = await get('jobs');
  const running = jobs.filter((other) => other.state === 'running');
  const isAhead = (other) => other.state === 'queued' && (other.priority - job.priority || job.id - other.id) > 0;
  const some = (list) => list.length > 0 && [
    list.slice(0, MOST_NAMED).map((other, index) => [index ? ', ' : 'job ', jobLink(other.id)]),
    list.length > MOST_NAMED && ` and ${count(list.length - MOST_NAMED)} more`,
  ];
  return card('Why it waits',
    h('p.reason', 'As many jobs run as ', h('code', '--max-running-jobs'), ' allows.'),
    facts([['Running', some(running)], ['Behind', some(jobs.filter(isAhead))]]));
}

export async function overview(job) {
  const [functions, demand] =
    await Promise.all([getPage('functions', { job: job.id }), getPage('demand', { job: job.id, limit: 20 })]);
  return [
    h('div.stack', silentNote(functions.silent), job.state === 'queued' && (await placeInQueue(job)),
      failures(job, functions.rows)),
    card('Progress', functionTable(job, functions.rows)),
    h('div.stack', demandCard(demand)),
    card('About', facts([
      ['Command', h('code', job.argv.join(' '))],
      ['Submission', job.submission_id],
      ['Driver', link(`/nodes/${job.node}`, `node ${job.node}`)],
      ['Priority', job.priority || ''],
      ['Tasks', job.tasks?.submitted > 0 && progress(job.tasks)],
      ['Ended', job.ended_ms && `${moment(job.ended_ms)}, with status ${job.exit_code}`],
      ['Why', job.state !== 'failed' && job.message],
      ['Library', job.library_bytes > 0 && `${bytes(job.library_bytes)}, SHA-256 ${job.library_sha256.slice(0, 12)}…`],
    ])),
  ];
}
