// What surrounds every view: the theme, pausing, and the keys.

const root = document.documentElement;
const byId = (id) => document.getElementById(id);

export const isPaused = () => byId('live').classList.contains('paused');

function switchTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  root.dataset.theme = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  // Choosing the system's theme goes back to following it.
  if (root.dataset.theme === system) root.dataset.theme = '';
  localStorage.setItem('theme', root.dataset.theme);
}

function targetOf(key) {
  if (/^[1-8]$/.test(key)) return byId('sections').children[key - 1];
  return { p: byId('live'), t: byId('theme'), '?': byId('help') }[key];
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest('input, select, dialog')) return;
  const search = event.key === '/' && document.querySelector('input[type=search]');
  if (search) {
    event.preventDefault();
    search.focus();
  }
  targetOf(event.key)?.click();
}

export function startShell(onResume) {
  root.dataset.theme = localStorage.getItem('theme') ?? '';
  byId('theme').onclick = switchTheme;
  byId('help').onclick = () => byId('keys').showModal();
  byId('live').onclick = ({ target }) => {
    target.textContent = target.classList.toggle('paused') ? 'Paused' : 'Live';
    onResume();
  };
  document.addEventListener('keydown', onKey);
}
