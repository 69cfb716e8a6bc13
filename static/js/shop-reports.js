// Tells the server what only the browser knows: what came into view, and time away from the tab.

const MOST_IN_A_BATCH = 60;
const MOST_WAITING = 10; // batches
const EVERY_MS = 5000;
const LONGEST_MS = 30 * 24 * 3600 * 1000;

const { reports, csrf } = document.body.dataset;
const queue = [];
const waiting = new Set();
const seen = new Set();
let leftAt = null;

const duration = (ms) => Math.min(Math.max(ms, 0), LONGEST_MS);

export function record(kind, { ms, ...fields } = {}) {
  if (!reports) return;
  const step = Number(document.querySelector("[data-step]")?.dataset.step) || null;
  const on = document.querySelector("[data-page]")?.dataset.page ?? "panel";
  queue.push({ kind, step, on, ms: ms === undefined ? null : duration(ms), ...fields, at: Date.now() });
}

export function flush() {
  while (queue.length && waiting.size < MOST_WAITING) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    waiting.add({ id, events: queue.splice(0, MOST_IN_A_BATCH) });
  }
  for (const batch of waiting) if (!batch.sending) deliver(batch);
}

// A batch keeps its id until it is acknowledged, so one that is sent again counts once.
async function deliver(batch) {
  const events = batch.events.map(({ at, ...event }) => ({ ...event, ms_ago: duration(Date.now() - at) }));
  const body = new URLSearchParams({ csrfmiddlewaretoken: csrf, batch: JSON.stringify({ id: batch.id, events }) });
  batch.sending = true;
  const response = await fetch(reports, { method: "POST", body, keepalive: true }).catch(() => null);
  batch.sending = false;
  if (response?.status < 500) waiting.delete(batch);
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, intersectionRatio } of entries) {
      const row = Number(target.dataset.row);
      if (intersectionRatio < 0.5 || seen.has(row) || target.closest("details:not([open])")) continue;
      seen.add(row);
      record("seen", { row });
    }
  },
  { threshold: 0.5 },
);

export function watchProducts(samePage = false) {
  if (!samePage) seen.clear();
  observer.disconnect();
  for (const product of document.querySelectorAll("[data-row]")) observer.observe(product);
}

document.addEventListener("click", ({ target }) => {
  const fold = target.closest("details[id]:not([open]) > summary")?.parentElement;
  if (fold) record("unfold", { row: Number(fold.querySelector("[data-row]").dataset.row) });
});
for (const type of ["click", "auxclick"]) {
  document.addEventListener(type, ({ target, button }) => {
    const link = button < 2 && target.closest("a[data-seller]");
    if (!link) return;
    record("seller", { row: Number(link.dataset.seller) });
    flush();
  });
}
document.addEventListener("toggle", () => watchProducts(true), true);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && leftAt) record("away", { ms: Date.now() - leftAt });
  leftAt = document.hidden ? Date.now() : null;
  flush();
});
addEventListener("pagehide", () => {
  leftAt = null;
  flush();
});
setInterval(flush, EVERY_MS);
