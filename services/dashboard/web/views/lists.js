// Tasks, actors, groups and objects. The nodes filter and count them, and send one page.
import { query } from '../lib/address.js';
import { get, getPage } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { bytes, count, duration } from '../lib/format.js';
import { badge, heading, jobLink, note, sentence, silentNote, taskLink } from '../parts/basics.js';
import { jobMenu, pageOffset, pager, searchBox, stateChoice, toolbar } from '../parts/filters.js';
import { table } from '../parts/table.js';

const ROWS_A_PAGE = 50;
/** A node builds every row before the page, so paging ends here. */
const REACH = 5000;

const ID = ['Id', (row) => h('span.id', row.id)];
const JOB = ['Job', (row) => jobLink(row.job)];
const NAME = ['Name', (row) => row.name, 'name'];
const STATE = ['State', (row) => badge(row.state)];
const NODE = ['Node', (row) => row.node];
const PID = ['Pid', (row) => row.pid || '', 'number'];
const NEEDS = ['Resources', (row) => row.resources, 'name'];
const DETAIL = ['Detail', (row) => sentence(row.detail), 'wide'];

const KINDS = {
  tasks: {
    states: ['running', 'pending', 'failed', 'finished'],
    columns: [['Id', (row) => taskLink(row.id)], JOB, NAME, STATE, PID,
      ['Time', (row) => row.seconds > 0 && duration(row.seconds), 'number'], DETAIL],
  },
  actors: {
    states: ['alive', 'starting', 'pending', 'dead'],
    columns: [ID, JOB, ['Class', (row) => row.class, 'name'], NAME, STATE, NODE, PID,
      ['Restarts', (row) => row.restarts, 'number'], NEEDS, DETAIL],
  },
  groups: {
    states: ['ready', 'pending', 'failed'],
    columns: [ID, JOB, ['Kind', (row) => row.kind], NAME, STATE, ['Size', (row) => row.size, 'number'], NEEDS, DETAIL],
  },
  objects: {
    search: 'Id',
    columns: [ID, JOB, STATE, ['Size', (row) => bytes(row.bytes), 'number'],
      ['Holders', (row) => row.holders, 'number'], ['Owner', (row) => row.node],
      ['Stored', (row) => row.stored, 'wide']],
  },
};

/** With a `job`, it is a part of that job's page. */
export async function listBody(kind, job) {
  const { states, columns, search = 'Name or id' } = KINDS[kind];
  const filters = { job: job ?? query('job'), state: query('state'), name: query('name').trim() };
  const [page, jobs] = await Promise.all([
    getPage(kind, { ...filters, offset: Math.min(REACH, pageOffset(ROWS_A_PAGE)), limit: ROWS_A_PAGE }),
    !job && get('jobs', { limit: 100 }),
  ]);
  const nothing = filters.state || filters.name ? `No ${kind} match.` : `There are no ${kind}.`;
  const showsPast = !['running', 'pending'].includes(filters.state);
  return [
    toolbar(searchBox('name', search), !job && jobMenu(jobs), states && stateChoice(states)),
    h('section.card',
      table(columns.filter((column) => !job || column !== JOB), page.rows, nothing),
      pager(page.total, ROWS_A_PAGE, REACH)),
    silentNote(page.silent),
    page.dropped > 0 && showsPast &&
      note(`Ended tasks that are no longer kept: ${count(page.dropped)}. Each job's counts stay exact.`),
  ];
}

export async function list(kind) {
  const title = kind[0].toUpperCase() + kind.slice(1);
  return { title, body: [heading(title), await listBody(kind)] };
}
