// Puts a Recsite finder where this script's tag is. See docs/embedding.md.
//
//   <script src="https://finder.example/embed.js" data-catalog="cameras" async></script>

(() => {
  const script = document.currentScript;
  const { catalog, sku, scheme = "light" } = script.dataset;
  const site = new URL(script.src).origin;
  const entrance = `/embed/${encodeURIComponent(catalog)}/`;
  const PATIENCE_MS = 3000;

  // The tab remembers its search, so that leaving for a product's page and coming back loses nothing.
  const memory = `recsite ${site} ${catalog}`;
  function recall() {
    try {
      return JSON.parse(sessionStorage.getItem(memory)) ?? {};
    } catch {
      return {};
    }
  }
  function remember(place) {
    try {
      sessionStorage.setItem(memory, JSON.stringify({ ...recall(), ...place }));
    } catch {} // without storage, a reload starts afresh
  }

  const frame = document.createElement("iframe");
  frame.title = sku ? "What reviewers say of this product" : "Product finder";
  // It has no height until it speaks, so a finder that is refused leaves no hole in the page.
  Object.assign(frame.style, { display: "block", width: "100%", height: "0", border: "0", colorScheme: scheme });

  function tellWhatIsVisible() {
    const { top, bottom } = frame.getBoundingClientRect();
    const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
    frame.contentWindow?.postMessage({ top: Math.max(-top, 0), height }, site);
  }

  let heard = false;
  const answers = {
    size({ height }) {
      heard = true;
      frame.style.height = `${height}px`;
      tellWhatIsVisible();
    },
    place: ({ home, step }) => remember(sku ? { home } : { home, step }),
    reveal() {
      if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
    },
    choose({ id, sku, name, url }) {
      frame.dispatchEvent(new CustomEvent("recsite:choose", { bubbles: true, detail: { catalog, id, sku, name, url } }));
    },
  };
  addEventListener("message", ({ source, origin, data }) => {
    if (source === frame.contentWindow && origin === site) answers[data.type]?.(data);
  });
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => heard && tellWhatIsVisible(), { capture: true, passive: true });
  }
  frame.addEventListener("load", () =>
    setTimeout(() => {
      if (heard || !frame.isConnected) return;
      const also = sku ? `, that it has the SKU "${sku}"` : "";
      console.warn(`Recsite shows nothing. Check that the catalog "${catalog}" is listed${also}, and that ${location.origin} is one of its sites.`);
    }, PATIENCE_MS),
  );

  function open() {
    if (script.closest("head")) document.body.append(frame);
    else script.after(frame);
    const { home = entrance, step } = recall();
    // Not by `src`: the address holds the search's secret, and tools that record pages copy attributes.
    frame.contentWindow.location.replace(site + (sku ? `${home}?${new URLSearchParams({ sku })}` : (step ?? home)));
  }
  if (document.body) open();
  else addEventListener("DOMContentLoaded", open);
})();
