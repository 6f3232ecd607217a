import { h } from '../lib/dom.js';
import { empty } from './basics.js';

export function cell(content, classes, label) {
  return h('td', { class: classes, 'data-label': label }, classes === 'name' && content ? h('div', content) : content);
}

/**
 * A column is [title, cell of a row, classes]. Of the classes, `number` aligns right, `name` wraps only if long, and
 * `wide` takes the spare room. In a narrow window each row becomes a block of labelled cells.
 */
export function table(columns, rows, nothing) {
  if (rows.length === 0) return empty(nothing);
  return h('div.scroll',
    h('table.folding',
      h('thead', h('tr', columns.map(([title, , classes]) => h('th', { class: classes, scope: 'col' }, title)))),
      h('tbody', rows.map((row) => h('tr', columns.map(([title, of, classes]) => cell(of(row), classes, title)))))));
}
