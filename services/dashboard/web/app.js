// Shows the view at the current address, and shows it again as long as somebody looks.
// A view is an async function of the address that gives { title, body }, and may give `refresh` in milliseconds.
import { onAddressChange } from './lib/address.js';
import { h, patch } from './lib/dom.js';
import { isPaused, startShell } from './lib/shell.js';
import { cluster, node } from './views/cluster.js';
import { job } from './views/job.js';
import { jobs } from './views/jobs.js';
import { list } from './views/lists.js';
import { runs } from './views/runs.js';
import { task } from './views/task.js';
import { timeline } from './views/timeline.js';

const USUAL_REFRESH_MS = 1500;
const LONGEST_REFRESH_MS = 15000;
const ROUTES = [
  [/^\/$/, cluster],
  [/^\/nodes\/(\d+)$/, node],
  [/^\/jobs$/, jobs],
  [/^\/jobs\/(\d+)(?:\/(log|tasks|actors|timeline|runs))?$/, job],
  [/^\/(tasks|actors|groups|objects)$/, list],
  [/^\/tasks\/([\d.]+)$/, task],
  [/^\/timeline$/, timeline],
  [/^\/runs$/, runs],
];

const main = document.getElementById('view');
const trouble = document.getElementById('trouble');
let timer = 0;
let latest = 0;
let shownPath = null;

function notFound(message) {
  return { title: 'Not found', body: [h('h1', 'Not found'), h('p.empty', message)] };
}

async function build() {
  for (const [pattern, view] of ROUTES) {
    const match = pattern.exec(location.pathname);
    if (!match) continue;
    try {
      return await view(...match.slice(1));
    } catch (error) {
      if (error.status === 404) return notFound(error.message.split('\n')[0]);
      throw error;
    }
  }
  return notFound('There is no page at this address.');
}

function show({ title, body }) {
  document.title = `${title} · rt`;
  const isNewPage = shownPath !== location.pathname;
  patch(main, body);
  if (isNewPage && shownPath !== null && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
  shownPath = location.pathname;
  main.dataset.address = location.pathname + location.search;
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const began = performance.now();
  const page = await build().catch((error) => ({ error }));
  if (turn !== latest) return;
  trouble.hidden = !page.error;
  if (page.error) {
    if (trouble.textContent !== page.error.message) trouble.textContent = page.error.message;
    if (shownPath !== location.pathname) patch(main, []);
  } else {
    show(page);
  }
  // A cluster that is slow to answer is asked less often.
  refreshAfter(Math.max(page.refresh ?? USUAL_REFRESH_MS, 3 * (performance.now() - began)));
}

function refreshAfter(ms) {
  timer = setTimeout(refreshIfWatched, Math.min(ms, LONGEST_REFRESH_MS));
}

function refreshIfWatched() {
  if (!document.hidden && !isPaused()) refresh();
}

startShell(refreshIfWatched);
onAddressChange(refresh);
document.addEventListener('visibilitychange', refreshIfWatched);
refresh();
