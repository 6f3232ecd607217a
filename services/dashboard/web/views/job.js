// One job: its heading, its tabs and its stop button, around the tab in view.
import { go, query } from '../lib/address.js';
import { get, post } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { duration, moment } from '../lib/format.js';
import { badge, heading } from '../parts/basics.js';
import { searchBox, toolbar } from '../parts/filters.js';
import { log } from '../parts/log.js';
import { listBody } from './lists.js';
import { overview } from './overview.js';
import { runsBody } from './runs.js';
import { timelineBody } from './timeline.js';

const TABS = {
  '': { title: 'Overview', body: overview },
  log: {
    title: 'Log',
    refresh: 700,
    body: ({ id }) => [toolbar(searchBox('search', 'Search the log')), log(id, query('search'))],
  },
  tasks: { title: 'Tasks', body: ({ id }) => listBody('tasks', id) },
  actors: { title: 'Actors', body: ({ id }) => listBody('actors', id) },
  timeline: { title: 'Timeline', refresh: 3000, body: ({ id }) => timelineBody(id) },
  runs: { title: 'Runs', refresh: 2000, body: ({ id }) => runsBody(id) },
};
const ENDED_REFRESH_MS = 10000;

function askToStop({ id, name }) {
  const problem = h('p.alarm', { role: 'alert' });
  const stop = async ({ target }) => {
    target.disabled = true;
    try {
      await post(`jobs/${id}/stop`);
      target.closest('dialog').close();
      go(location.href, { replace: true });
    } catch (error) {
      problem.textContent = error.message;
      target.disabled = false;
    }
  };
  const dialog = h('dialog', { 'aria-label': `Stop job ${id}?` },
    h('h2', `Stop job ${id}?`),
    h('p', h('b', name), ' and all its tasks and actors will end.'),
    problem,
    h('form', { method: 'dialog' },
      h('button', 'Keep it running'),
      h('button.danger', { type: 'button', onclick: stop }, 'Stop it')));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

function tabs(id, current) {
  const tab = ([key, { title }]) =>
    h('a', { href: `/jobs/${id}${key && `/${key}`}`, 'aria-current': key === current && 'page' }, title);
  return h('nav.tabs', { 'aria-label': 'Parts of the job' }, Object.entries(TABS).map(tab));
}

export async function job(id, tab = '') {
  const record = await get(`jobs/${id}`);
  const isLive = record.ended_ms === null;
  const summary = [`Job ${id}`, moment(record.started_ms), duration(record.seconds ?? 0)].join(' · ');
  // The heading and its button stay, even if the job's node cannot answer for the rest.
  const body = await Promise.resolve(TABS[tab].body(record)).catch((error) => h('p.note.warning', error.message));
  return {
    title: `${TABS[tab].title} · ${record.name}`,
    refresh: isLive ? TABS[tab].refresh : ENDED_REFRESH_MS,
    body: [
      heading(record.name, badge(record.state), h('p.summary', summary),
        isLive && h('button.danger', { onclick: () => askToStop(record) }, 'Stop')),
      tabs(id, tab),
      h('div.stack', { 'data-key': location.pathname }, body),
    ],
  };
}
