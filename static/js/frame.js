// The framed finder's half of the talk with embed.js.

(() => {
  if (parent === window) return;
  const { home } = document.currentScript.dataset;
  const root = document.documentElement;
  // The content security policy has already made sure that the parent is one of the owner's sites.
  const tell = (type, fields) => parent.postMessage({ type, ...fields }, "*");
  const tellPlace = () => tell("place", { home, step: document.querySelector("[data-step]") && location.pathname + location.search });

  root.classList.add("framed");
  new ResizeObserver(() => tell("size", { height: Math.ceil(document.body.getBoundingClientRect().height) })).observe(document.body);
  // Browsers draw no frame that is out of sight, and so observe no size in it.
  tell("size", { height: Math.ceil(document.body.getBoundingClientRect().height) });
  tellPlace();
  if (document.referrer.startsWith(location.origin + home)) tell("reveal");
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']");
    if (link) document.getElementById(link.hash.slice(1))?.scrollIntoView(); // which scrolls the parent too
  });

  document.addEventListener("htmx:afterRequest", () => {
    tellPlace();
    if (document.querySelector(".fresh") && !document.querySelector("dialog[open]")) tell("reveal");
  });
  document.addEventListener("chosen", ({ detail: { id, sku, name, url } }) => tell("choose", { id, sku, name, url }));

  // The frame is as tall as its content, so panels are told which part of it is on screen.
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || !(data.height > 0)) return;
    root.style.setProperty("--visible-top", `${data.top}px`);
    root.style.setProperty("--visible-height", `${data.height}px`);
  });
})();
