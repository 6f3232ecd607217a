import { query } from '../lib/address.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { heading } from '../parts/basics.js';
import { pageOf, pager, searchBox, stateChoice, toolbar } from '../parts/filters.js';
import { jobTable } from '../parts/work.js';

const ROWS_A_PAGE = 50;
const STATES = ['running', 'queued', 'succeeded', 'failed', 'stopped'];

export async function jobs() {
  const [all, functions] = await Promise.all([get('jobs'), get('functions')]);
  const name = query('name').toLowerCase();
  const matches = (job) =>
    [job.state, ''].includes(query('state')) && (job.name.toLowerCase().includes(name) || `${job.id}` === name);
  const found = all.filter(matches).reverse();
  const nothing = all.length ? 'No job matches.' : ['None yet. Try ', h('code', 'rt submit job.cpp'), '.'];
  return {
    title: 'Jobs',
    body: [
      heading('Jobs'),
      toolbar(searchBox('name', 'Name or number'), stateChoice(STATES)),
      h('section.card', jobTable(pageOf(found, ROWS_A_PAGE), functions, nothing), pager(found.length, ROWS_A_PAGE)),
    ],
  };
}
