// Controls that change one parameter of the address.
import { addressWith, go, query } from '../lib/address.js';
import { h } from '../lib/dom.js';
import { count } from '../lib/format.js';

const TYPING_PAUSE_MS = 200;
let typing = 0;

export const toolbar = (...children) => h('div.toolbar', children);

export function searchBox(name, label) {
  const oninput = ({ target }) => {
    clearTimeout(typing);
    const path = location.pathname;
    const apply = () => go(addressWith({ [name]: target.value, page: '' }), { replace: true });
    typing = setTimeout(() => path === location.pathname && apply(), TYPING_PAUSE_MS);
  };
  const attributes = { type: 'search', value: query(name), placeholder: label, 'aria-label': label, maxlength: 250 };
  return h('input', { ...attributes, 'data-key': location.pathname, spellcheck: 'false', oninput });
}

/** A row of links, one for each [value, words]. */
export function choice(name, label, options) {
  const option = ([value, words]) =>
    h('a', { href: addressWith({ [name]: value, page: '' }), 'aria-current': query(name) === value && 'true' }, words);
  return h('nav.choice', { 'aria-label': label }, options.map(option));
}

export const stateChoice = (states) => choice('state', 'State', [['', 'all'], ...states.map((each) => [each, each])]);

export function menu(name, label, options, chosen = query(name)) {
  const onchange = ({ target }) => go(addressWith({ [name]: target.value, page: '', from: '', to: '' }));
  const option = ([value, words]) => h('option', { value, selected: `${value}` === `${chosen}` }, words);
  return h('select', { 'aria-label': label, onchange }, options.map(option));
}

export function jobMenu(jobs, chosen = query('job'), all = '') {
  const options = jobs.map((job) => [job.id, `Job ${job.id} · ${job.name}`]).reverse();
  if (Number(chosen) && !jobs.some((job) => job.id === Number(chosen))) options.push([chosen, `Job ${chosen}`]);
  return menu('job', 'Job', [[all, 'All jobs'], ...options], chosen);
}

/** The number of rows before the page that the address asks for. */
export const pageOffset = (size) => size * (Math.max(1, parseInt(query('page'), 10) || 1) - 1);

export const pageOf = (rows, size) => rows.slice(pageOffset(size), pageOffset(size) + size);

/** Past `reach` rows, the filters must do the rest. */
export function pager(total, size, reach = Infinity) {
  const offset = pageOffset(size);
  if (total <= size && offset === 0) return null;
  const page = offset / size + 1;
  const last = Math.max(1, Math.ceil(Math.min(total, reach) / size));
  const step = (words, to, isOpen) =>
    h('a.button', isOpen ? { href: addressWith({ page: to > 1 ? to : '' }) } : { 'aria-disabled': 'true' }, words);
  const range = offset < total ? `${count(offset + 1)}–${count(Math.min(total, offset + size))}` : 'None';
  return h('nav.pager', { 'aria-label': 'Pages' },
    h('span', `${range} of ${count(total)}`, page >= last && total > reach && '. Filter to see others.'),
    step('Previous', Math.min(page - 1, last), page > 1),
    step('Next', page + 1, page < last));
}
