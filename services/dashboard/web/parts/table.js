import { h } from '../lib/dom.js';
import { empty } from './basics.js';

/**
 * A column is [title, cell of a row, classes]. Of the classes, `number` aligns right, `name` may wrap anywhere, and
 * `wide` takes the spare room. In a narrow window each row becomes a block of labelled cells.
 */
export function table(columns, rows, nothing) {
  if (rows.length === 0) return empty(nothing);
  const cell = (row, [title, content, classes]) => h('td', { class: classes, 'data-label': title }, content(row));
  return h('div.scroll',
    h('table.folding',
      h('thead', h('tr', columns.map(([title, , classes]) => h('th', { class: classes, scope: 'col' }, title)))),
      h('tbody', rows.map((row) => h('tr', columns.map((column) => cell(row, column)))))));
}
