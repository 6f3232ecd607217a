// Builds elements, and brings a page up to date in place so that focus, selection and scrolling stay.
// A string only ever becomes a text node or an attribute's value: nothing here parses markup.

const SVG = 'http://www.w3.org/2000/svg';
const PROPERTIES = ['onclick', 'oninput', 'onchange', 'data'];

function nodesOf(children) {
  return [children]
    .flat(Infinity)
    .filter((child) => child !== null && child !== undefined && child !== false && child !== '')
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function fill(element, classes, children) {
  if (classes.length) element.setAttribute('class', classes.join(' '));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (PROPERTIES.includes(name)) element[name] = value;
    else if (name === 'style') Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else element.setAttribute(name, value === true ? '' : value);
  }
  for (const child of nodesOf(children)) element.append(child);
  return element;
}

/** `h('a.quiet', { href }, 'text', child)`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return fill(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return fill(document.createElementNS(SVG, tag), classes, children);
}

/** Whether details are open is the user's to say, once they are on the page. */
function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== 'open') old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value || name === 'open') continue;
    // The content security policy allows a style only through this property.
    if (name === 'style') old.style.cssText = value;
    else old.setAttribute(name, value);
  }
}

function update(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) return old.replaceWith(fresh);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  // A widget draws its own content from its `data`.
  if (old.localName.startsWith('rt-')) {
    old.data = fresh.data;
    return;
  }
  const { value } = fresh;
  copyAttributes(old, fresh);
  for (const name of PROPERTIES) if (name in old) old[name] = fresh[name];
  patch(old, [...fresh.childNodes]);
  if (old.matches('input, select') && old !== document.activeElement) old.value = value;
}

export function patch(parent, children) {
  const olds = [...parent.childNodes];
  const fresh = nodesOf(children);
  fresh.forEach((child, index) => (olds[index] ? update(olds[index], child) : parent.append(child)));
  for (const old of olds.slice(fresh.length)) old.remove();
}

/** An element that draws its `data` whenever that or its width changes. */
export class Widget extends HTMLElement {
  get data() {
    return this.given;
  }

  set data(data) {
    this.given = data;
    if (this.isConnected) this.draw();
  }

  connectedCallback() {
    let width = -1;
    this.observer = new ResizeObserver(() => {
      if (width === this.clientWidth) return;
      width = this.clientWidth;
      this.draw();
    });
    this.observer.observe(this);
  }

  disconnectedCallback() {
    this.observer.disconnect();
  }
}
