import { address } from './address.js';

const SIGNED_OUT = 'This browser is no longer signed in. Run `rt dashboard` for a new link.';

async function send(method, route, parameters = {}) {
  const response = await fetch(address(`/api/rt/${route}`, parameters), { method }).catch(() => {
    throw new Error('The dashboard does not answer. The cluster may have stopped; trying again.');
  });
  if (response.ok) return response;
  const message = response.status === 401 ? SIGNED_OUT : (await response.json()).error;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (route, parameters) => (await send('GET', route, parameters)).json();

export const post = (route) => send('POST', route);

/** A list, with what its headers say of it. */
export async function getPage(route, parameters) {
  const response = await send('GET', route, parameters);
  return {
    rows: await response.json(),
    total: Number(response.headers.get('Rt-Total')),
    dropped: Number(response.headers.get('Rt-Dropped')),
    silent: response.headers.get('Rt-Silent-Nodes'),
  };
}
