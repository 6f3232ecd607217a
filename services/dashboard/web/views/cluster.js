import { query } from '../lib/address.js';
import { get, getPage } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { bytes, count, counted } from '../lib/format.js';
import { badge, card, empty, facts, heading, link, silentNote } from '../parts/basics.js';
import { choice, pageOf, pager } from '../parts/filters.js';
import { resourceCards, RESOURCES, usage } from '../parts/resources.js';
import { table } from '../parts/table.js';
import { demandCard, jobTable, withCounts } from '../parts/work.js';

/** The charts have a line for each node on the page. */
const NODES_A_PAGE = 10;
const SPANS = { '': 300, '15m': 900, '1h': 3600 };

const seconds = () => Number(SPANS[query('span')]) || SPANS[''];
const spanChoice = () => choice('span', 'How far back', [['', '5 min'], ['15m', '15 min'], ['1h', '1 h']]);
const stateOf = (each) => (each.state !== 'dead' && !each.status ? 'no answer' : each.state);
const pairs = (object) => Object.entries(object).map(([key, value]) => `${key}=${value}`).join(', ');

async function withSamples(each) {
  const samples = each.status && (await get(`nodes/${each.id}/samples`, { seconds: seconds() }).catch(() => null));
  return { ...each, samples };
}

function nodeTable(nodes, status) {
  const column = (resource) => [
    resource.title, (each) => each.status && resource.capacity(each.status) > 0 && usage(resource, each.status), 'bar',
  ];
  return table([
    ['Node', (each) => [link(`/nodes/${each.id}`, each.name), each.head && h('span.tag', 'head')], 'name'],
    ['State', (each) => badge(stateOf(each))],
    ...RESOURCES.filter((resource) => resource.capacity(status) > 0).map(column),
    ['Workers', (each) => each.status?.workers, 'number'],
  ], nodes, 'No nodes on this page.');
}

function customCard({ total, free }) {
  const row = ([name, amount]) => [name, `${count(amount - (free.resources[name] ?? 0))} of ${count(amount)} granted`];
  const rows = Object.entries(total.resources).map(row);
  return rows.length > 0 && card('Custom resources', facts(rows));
}

export async function cluster() {
  const [status, demand, jobs] =
    await Promise.all([get('status'), getPage('demand', { limit: 20 }), get('jobs', { limit: 200 })]);
  const living = status.nodes.filter((each) => each.state !== 'dead');
  const ordered = [...living, ...status.nodes.filter((each) => each.state === 'dead')];
  const nodes = await Promise.all(pageOf(ordered, NODES_A_PAGE).map(withSamples));
  const newest = jobs.reverse().sort((a, b) => Boolean(a.ended_ms) - Boolean(b.ended_ms)).slice(0, 5);
  const summary = `${status.address} · ${counted(living.length, 'node')} · ${counted(status.workers, 'worker')}`;
  return {
    title: 'Cluster',
    body: [
      heading('Cluster', h('p.summary', summary), spanChoice()),
      h('div', silentNote(status.silent_nodes.join(', '))),
      resourceCards(status, nodes.filter((each) => each.status), seconds()),
      h('div.stack', demandCard(demand)),
      card('Latest jobs', jobTable(await withCounts(newest))),
      card('Nodes', nodeTable(nodes, status), pager(ordered.length, NODES_A_PAGE)),
      customCard(status),
    ],
  };
}

export async function node(id) {
  const found = (await get('status')).nodes.find((each) => each.id === Number(id));
  if (!found) return { title: `Node ${id}`, body: [heading(`Node ${id}`), empty('The cluster has no such node.')] };
  const { status } = found;
  return {
    title: `Node ${found.name}`,
    body: [
      heading(found.name, badge(stateOf(found)), h('p.summary', found.head && 'head'), status && spanChoice()),
      status && resourceCards(status, [await withSamples(found)], seconds()),
      card('About', facts([
        ['Number', found.id],
        ['Starts', found.incarnation],
        ['Address', found.address],
        ['Labels', pairs(found.labels)],
        ['Workers', status?.workers],
        ['Memory for tasks', bytes(found.memory_bytes)],
        ['Sent to other nodes', status && bytes(status.store.sent_bytes)],
        ['Waiting', status?.pending.join('; ')],
        ['Why it died', found.cause],
      ])),
      status && customCard(status),
    ],
  };
}
