// The address holds all that decides what a view shows, so any view can be linked to or reloaded.

let listener = () => {};

export function query(name) {
  return new URLSearchParams(location.search).get(name) ?? '';
}

/** The current address with some parameters changed. An empty one is removed. */
export function addressWith(changes, path = location.pathname, search = location.search) {
  const parameters = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === '' || value === null || value === undefined) parameters.delete(name);
    else parameters.set(name, value);
  }
  const text = parameters.toString();
  return text ? `${path}?${text}` : path;
}

export const address = (path, parameters) => addressWith(parameters, path, '');

/** `replace` leaves no step in the history, as suits typing. */
export function go(target, { replace = false } = {}) {
  const from = location.pathname;
  history[replace ? 'replaceState' : 'pushState'](null, '', target);
  if (from !== location.pathname) scrollTo(0, 0);
  listener();
}

function markSection() {
  const section = location.pathname.split('/')[1].replace('nodes', '');
  for (const link of document.querySelectorAll('#sections a')) {
    link.ariaCurrent = link.pathname === `/${section}` ? 'page' : null;
  }
}

function followLink(event) {
  const link = event.target.closest('a[href^="/"]:not([download])');
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute('href'));
}

export function onAddressChange(callback) {
  listener = () => {
    markSection();
    callback();
  };
  addEventListener('popstate', listener);
  document.addEventListener('click', followLink);
  markSection();
}
