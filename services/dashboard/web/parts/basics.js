// The small pieces that views are made of.
import { h } from '../lib/dom.js';

const TONES = {
  good: ['alive', 'succeeded', 'finished', 'ready'],
  busy: ['running', 'starting'],
  wait: ['pending', 'queued', 'draining', 'no answer'],
  idle: ['stopped', 'dead'],
};

export const link = (href, ...children) => h('a', { href }, children);
export const jobLink = (job) => link(`/jobs/${job}`, job);
export const taskLink = (id) => h('a.id', { href: `/tasks/${id}` }, id);
export const empty = (...children) => h('p.empty', children);
export const note = (...children) => h('p.note', children);
export const silentNote = (names) => names && h('p.note.warning', `Left out, since they did not answer: ${names}.`);

export function badge(state) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state)) ?? 'bad';
  return h(`span.badge.${tone}`, state);
}

export function heading(title, ...rest) {
  return h('div.heading', h('h1', title), rest);
}

export function card(title, ...children) {
  return h('section.card', { 'data-key': title, 'aria-label': title }, h('h2', title), children);
}

/** Pairs of a name and a value, without those that have none. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h('dl.facts', known.map(([name, value]) => [h('dt', name), h('dd', value)]));
}

/** One of rt's own sentences, in which names stand in backquotes and ids lead to their tasks. */
export function sentence(text) {
  return text.split(/(`[^`]*`|(?<=` \(|argument )\d+\.\d+\.\d+\.\d+)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith('`') ? h('code', part.slice(1, -1)) : taskLink(part);
  });
}

/** A bar of `parts`, each [tone, amount, words], out of `total`. */
export function meter(parts, total) {
  const shown = parts.filter(([, amount]) => amount > 0);
  const label = shown.map(([, , words]) => words).join(', ') || 'none';
  const piece = ([tone, amount]) => h(`span.${tone}`, { style: { width: `${(100 * amount) / total}%` } });
  return h('div.meter', { role: 'img', 'aria-label': label, title: label }, shown.map(piece));
}

export function legend(parts) {
  return h('ul.legend', parts.map(([tone, , words]) => h('li', h(`span.swatch.${tone}`), words)));
}
