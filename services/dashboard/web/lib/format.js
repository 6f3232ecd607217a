// Quantities as people read them.

const digits = (most) => new Intl.NumberFormat('en', { maximumSignificantDigits: most }).format;
const three = digits(3);
const five = digits(5);
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 }).format;

export const count = new Intl.NumberFormat('en', { maximumFractionDigits: 2 }).format;

export const counted = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** Any number of a user's. */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return size >= 1e4 ? count(Math.round(value)) : five(value);
}

export const short = (value) => (Math.abs(value) >= 1e4 && Math.abs(value) < 1e15 ? compact(value) : number(value));

export function bytes(size) {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log2(size) / 10)));
  return `${three(size / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function duration(seconds) {
  if (seconds < 1e-6) return seconds > 0 ? `${three(seconds * 1e9)} ns` : '0 s';
  if (seconds < 1e-3) return `${three(seconds * 1e6)} µs`;
  if (seconds < 1) return `${three(seconds * 1e3)} ms`;
  if (seconds < 60) return `${three(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${count(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

export const clock = (ms) => new Date(ms).toLocaleTimeString('en-GB');

/** The time of day, with the date unless it is today's. */
export function moment(ms) {
  const date = new Date(ms);
  if (date.toDateString() === new Date().toDateString()) return clock(ms);
  return `${date.toLocaleDateString('en-GB', { day: 'numeric', month: 'short' })} ${clock(ms)}`;
}

/** A round step that cuts `span` into at most about `parts`. */
export function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * [1, 2, 5, 10].find((factor) => factor * power * parts >= span * 0.999);
}

export function multiplesWithin(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.min(100, Math.floor(high / step + 1e-9) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step + 0);
}
