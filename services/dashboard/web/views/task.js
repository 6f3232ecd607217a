import { address } from '../lib/address.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { duration, moment } from '../lib/format.js';
import { badge, card, empty, facts, heading, link, sentence, taskLink } from '../parts/basics.js';

export async function task(id) {
  const row = (await get('tasks', { name: id, details: 1, limit: 50 })).find((each) => each.id === id);
  if (!row) {
    const object = link(address('/objects', { name: id }), 'among the objects');
    const words = ['No task that is still kept has this id. Its value may be ', object, '.'];
    return { title: id, body: [heading(id), empty(words)] };
  }
  const at = (us) => us > 0 && moment(us / 1000);
  const hasRun = row.start_us > 0;
  return {
    title: `${row.name} ${id}`,
    body: [
      heading(row.name, badge(row.state), h('p.summary', `Task ${id}`)),
      row.state === 'pending' && card('Why it waits', h('p.reason', sentence(row.detail))),
      row.error && card(row.error_type, h('pre', row.error)),
      card('About', facts([
        ['Job', link(`/jobs/${row.job}`, `job ${row.job}`)],
        [row.kind === 'method' ? 'Method' : 'Function', h('code', row.function)],
        ['Actor', row.actor && link(address('/actors', { name: row.actor }), row.actor)],
        ['Needs', row.resources],
        ['Waits for', row.waits_for && taskLink(row.waits_for)],
        ['Behind', row.behind && taskLink(row.behind)],
        ['Now', row.state === 'running' && row.detail],
        ['Submitted on', row.node],
        ['Pid', row.pid || ''],
        ['Retries', row.attempt || ''],
        ['Ready', at(row.ready_us)],
        ['Started', at(row.start_us)],
        ['Waited', hasRun && row.ready_us > 0 && duration(Math.max(0, row.start_us - row.ready_us) / 1e6)],
        ['Ran', hasRun && duration(row.seconds)],
      ])),
    ],
  };
}
