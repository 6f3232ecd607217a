import { query } from '../lib/address.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { heading } from '../parts/basics.js';
import { pageOf, pager, searchBox, stateChoice, toolbar } from '../parts/filters.js';
import { jobTable, withCounts } from '../parts/work.js';

const ROWS_A_PAGE = 50;
const STATES = ['running', 'queued', 'succeeded', 'failed', 'stopped'];

export async function jobs() {
  const all = await get('jobs');
  const name = query('name').toLowerCase();
  const matches = (job) =>
    [job.state, ''].includes(query('state')) && (job.name.toLowerCase().includes(name) || `${job.id}` === name);
  const found = all.filter(matches).reverse();
  const shown = await withCounts(pageOf(found, ROWS_A_PAGE));
  return {
    title: 'Jobs',
    body: [
      heading('Jobs'),
      toolbar(searchBox('name', 'Name or number'), stateChoice(STATES)),
      h('section.card', jobTable(shown, all.length ? 'No job matches.' : undefined), pager(found.length, ROWS_A_PAGE)),
    ],
  };
}
