// A card for each resource: what is granted, kept and free now, and a chart of its real use.
import { h } from '../lib/dom.js';
import { bytes, count } from '../lib/format.js';
import { card, legend, meter } from './basics.js';
import { chart } from './chart.js';

const granted = (status, name) => status.total[name] - status.free[name];

function portions(format, parts) {
  return parts.filter(([tone, amount]) => amount > 0 || tone === 'free')
    .map(([tone, amount, words]) => [tone, amount, `${format(amount)} ${words}`]);
}

function cpuPortions(status) {
  return portions(count, [
    ['busy', granted(status, 'cpus') - status.overhead_cpus, 'granted'],
    ['wait', status.overhead_cpus, 'overhead'],
    ['idle', status.system_cpus, 'for rt'],
    ['free', Math.max(0, status.free.cpus), 'free'],
  ]);
}

function usedOf(format, used, total, words) {
  return portions(format, [['busy', used, words], ['free', Math.max(0, total - used), 'free']]);
}

/** `lines` are the samples' keys with their names. The first stands for its node when several share a chart. */
export const RESOURCES = [
  {
    title: 'CPUs',
    format: count,
    capacity: (status) => status.total.cpus + status.system_cpus,
    used: (status) => granted(status, 'cpus'),
    portions: cpuPortions,
    lines: [['busy_cpus', 'busy'], ['granted_cpus', 'granted']],
  },
  {
    title: 'Memory',
    format: bytes,
    capacity: (status) => status.load.memory_limit_bytes,
    used: (status) => status.load.memory_used_bytes,
    portions: ({ load }) => usedOf(bytes, load.memory_used_bytes, load.memory_limit_bytes, 'in use'),
    remark: (status) => granted(status, 'memory_bytes') > 0 && `${bytes(granted(status, 'memory_bytes'))} granted`,
    lines: [['memory_used_bytes', 'in use']],
  },
  {
    title: 'GPUs',
    format: count,
    capacity: (status) => status.total.gpus,
    used: (status) => granted(status, 'gpus'),
    portions: (status) => usedOf(count, granted(status, 'gpus'), status.total.gpus, 'granted'),
    remark: ({ load }) => load.gpu_memory_bytes > 0 &&
      `${bytes(load.gpu_memory_used_bytes)} of ${bytes(load.gpu_memory_bytes)} in use`,
    lines: [['busy_gpus', 'busy'], ['granted_gpus', 'granted']],
    // With no driver to ask, only the grants are known.
    lacks: (status, key) => key === 'busy_gpus' && status.load.gpu_memory_bytes === 0,
  },
  {
    title: 'Object store',
    format: bytes,
    capacity: (status) => status.store.capacity_bytes,
    used: (status) => status.store.used_bytes,
    portions: ({ store }) => usedOf(bytes, store.used_bytes, store.capacity_bytes, 'in use'),
    remark: ({ store }) => store.spilled_bytes > 0 && `${bytes(store.spilled_bytes)} on disk`,
    lines: [['store_used_bytes', 'in use'], ['spilled_bytes', 'on disk']],
    lacks: (status, key) => key === 'spilled_bytes' && status.store.spilled_bytes === 0,
  },
];

export function usage(resource, status) {
  const { format, used, capacity } = resource;
  return h('div.usage', meter(resource.portions(status), capacity(status)),
    h('span', `${format(used(status))} of ${format(capacity(status))}`));
}

/** Times are counted back from each node's answer, so clocks need not agree. */
function lineOf(node, key, now, seconds) {
  const ages = node.samples.age_ms;
  const first = Math.max(0, ages.findIndex((age) => age <= seconds * 1000) - 1);
  const xs = ages.slice(first).map((age) => now - Math.min(age, seconds * 1000));
  return { xs, ys: node.samples[key].slice(first) };
}

function history(resource, nodes, wantedSeconds) {
  const now = Date.now();
  // A young cluster's history fills the chart.
  const seconds = Math.min(wantedSeconds, Math.max(60, ...nodes.map((node) => (node.samples?.age_ms[0] ?? 0) / 1000)));
  const series = nodes.flatMap((node, place) => {
    if (!node.samples || !resource.capacity(node.status)) return [];
    const lines = resource.lines.filter(([key]) => !resource.lacks?.(node.status, key));
    if (nodes.length > 1) {
      const [[key, name]] = lines;
      return { ...lineOf(node, key, now, seconds), name: `${name} on ${node.name}`, color: place, style: 'plain' };
    }
    return lines.map(([key, name], index) =>
      ({ ...lineOf(node, key, now, seconds), name, color: index, style: index ? 'dashed' : 'filled' }));
  });
  const capacity = Math.max(...nodes.map((node) => (node.status ? resource.capacity(node.status) : 0))) || 1;
  const label = `${resource.title} over time`;
  return chart({ label, series, capacity, times: [now - seconds * 1000, now], formatY: resource.format, height: 140 });
}

/** `status` is that of one node or the sum of all, and each of `nodes` may have its `samples`. */
export function resourceCards(status, nodes, seconds) {
  const cardOf = (resource) => {
    const { title, format, used, capacity } = resource;
    const parts = resource.portions(status);
    const remark = resource.remark?.(status);
    return card(title,
      h('p.figure', format(used(status)), h('span', ` of ${format(capacity(status))}`)),
      meter(parts, capacity(status)),
      legend(remark ? [...parts, ['none', 0, remark]] : parts),
      history(resource, nodes, seconds));
  };
  return h('div.cards', RESOURCES.filter((each) => each.title !== 'GPUs' || status.total.gpus > 0).map(cardOf));
}
