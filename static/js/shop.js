// Every link and form works without this. With it, actions update the page in place and closer
// looks open in a panel.

import { flush, record, watchProducts } from "./shop-reports.js";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const [stage, sheet, dialog, trouble] = ["#stage", "#sheet", "dialog", "#trouble"].map((id) => one(id));
const TYPING_PAUSE_MS = 250;

let pending = null; // the request under way
let queued = null; // the filters as they were last changed, while it was
let retry = null;
let opened = null; // when the panel opened, and over which step
let typing = 0;

function send(request) {
  if (pending) return;
  pending = request;
  trouble.hidden = true;
  stage.ariaBusy = "true";
  const { verb, url, target, values, select } = request;
  const options = { source: target, target, values, select, swap: "innerHTML settle:0ms" };
  htmx.ajax(verb, url, options).catch(() => {}); // failures are met in afterRequest
}

function finish({ detail: { successful, xhr } }) {
  const request = pending;
  pending = stage.ariaBusy = null;
  const next = queued;
  queued = null;
  if (successful) return next && setTimeout(send, 0, next);
  if (xhr.status === 400) {
    const field = document.getElementsByName(xhr.getResponseHeader("X-Field"))[0];
    return field?.checkVisibility() ? complainAt(field, xhr.responseText) : complain(xhr.responseText);
  }
  if ([403, 404].includes(xhr.status)) {
    return complain("This page has expired, or was erased.", () => location.reload(), "Reload");
  }
  const what = request.verb === "GET" ? "That did not load." : "That did not go through.";
  const why = xhr.status ? "Something went wrong on our side." : "Check your connection.";
  // The form's token goes again too, so an action that did arrive is not stored twice.
  complain(`${what} ${why}`, () => send(request));
}

function complain(text, again = null, label = "Try again") {
  retry = again;
  (dialog.open ? dialog : document.body).append(trouble);
  trouble.hidden = false;
  one("p", trouble).textContent = text;
  const button = Object.assign(one("[data-retry]", trouble), { hidden: !again, textContent: label });
  if (again) button.focus();
}

function complainAt(field, text) {
  field.setCustomValidity(text);
  field.reportValidity();
  field.form.addEventListener("input", () => field.setCustomValidity(""), { once: true });
}

const announce = (text) => (one("#announcer").textContent = text);

function act(form, button) {
  const [verb] = button.value.split(":");
  const wish = (each) => each.value.split(":").slice(2).join();
  const before = {
    scroll: scrollY,
    folds: all("details[id][open]").map((fold) => fold.id),
    place: all(".offer .hide").indexOf(button),
    inPanel: dialog.open,
  };
  const done = () => {
    if (dialog.open) dialog.close();
    const stays = verb.endsWith("save");
    if (stays || before.place >= 0) {
      for (const id of before.folds) document.getElementById(id)?.setAttribute("open", "");
    }
    scrollTo(0, before.scroll);
    watchProducts(stays);
    if (stays) {
      announce(verb === "save" ? "Saved to your shortlist." : "Taken off your shortlist.");
      return (document.getElementById(button.id) ?? one("#main")).focus({ preventScroll: true });
    }
    const neighbour = all(".offer .hide")[before.place];
    if (neighbour?.checkVisibility()) {
      announce("Hidden.");
      return neighbour.focus({ preventScroll: true });
    }
    const lead = one("#stuck") ?? one("#lead");
    const { top } = lead.getBoundingClientRect();
    if (top < 0 || top > innerHeight * 0.7) scrollTo(0, 0);
    lead.closest(".panel").classList.add("fresh");
    const same = verb === "critique" && !before.inPanel && all(".tweaks button").find((each) => wish(each) === wish(button));
    (same || lead).focus({ preventScroll: true });
    announce(all("[data-announce], #stuck, .eyebrow, #lead").map((each) => each.textContent).join(". "));
  };
  flush();
  send({ verb: "POST", url: form.action, target: stage, values: new FormData(form, button), done });
}

function openPanel(address) {
  const [url, part] = address.split("#");
  const done = () => {
    if (!dialog.open) {
      // The panel gets a place in the history, so that Back closes it.
      history.replaceState({ htmx: true }, "");
      history.pushState({ panel: true }, "");
      dialog.showModal();
    }
    opened = { at: Date.now(), step: Number(one("[data-step]").dataset.step) };
    dialog.scrollTop = 0;
    one("#panel-title").focus();
    const asked = document.getElementById(part);
    asked?.classList.add("asked-for");
    asked?.scrollIntoView({ block: "center" });
  };
  flush();
  send({ verb: "GET", url, target: sheet, done });
}

function onBack(event) {
  if (!opened && !event.state?.panel) return;
  event.stopImmediatePropagation(); // or htmx would load the page again
  if (dialog.open) dialog.close();
  else opened = null;
}

function onPanelClosed() {
  record("close", { on: "panel", step: opened.step, ms: Date.now() - opened.at });
  flush();
  if (history.state?.panel) history.back();
  else opened = null;
}

// Whatever a panel leads to takes the panel's place in the history.
function onHistoryUpdate({ detail }) {
  if (dialog.open) detail.history.type = "replace";
}

function filter(form, control) {
  const place = [...form.elements].indexOf(control);
  const folds = all("[data-keep][open]").map((fold) => fold.dataset.keep);
  const done = () => {
    for (const fold of all("[data-keep]")) fold.open = folds.includes(fold.dataset.keep);
    const controls = [...one("[data-live]").elements];
    const same = controls.find((each) => each.name === control.name && each.value === control.value);
    (same ?? controls[place])?.focus({ preventScroll: true });
    announce(one("#tally").textContent);
    watchProducts();
  };
  const fields = new FormData(form, control.type === "submit" ? control : null);
  flush();
  const request = { verb: "GET", url: `${form.action}?${new URLSearchParams(fields)}`, target: stage, done };
  if (pending) queued = request;
  else send(request);
}

function search() {
  clearTimeout(typing);
  if (pending) return (typing = setTimeout(search, TYPING_PAUSE_MS));
  const values = { q: one("#q").value };
  send({ verb: "GET", url: location.pathname, target: one("#found"), values, select: "#found > *" });
}

async function copy(link) {
  await navigator.clipboard.writeText(link.href);
  link.textContent = "Link copied";
  announce("Link copied. It opens a copy of these results, without your history.");
}

function onClick(event) {
  const at = (selector) => event.target.closest(selector);
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (event.detail > 1 && (at("button[name=do]") || event.target === dialog)) {
    // An answer can be so quick that a double click's second half lands on the next page.
    event.preventDefault();
  } else if (plain && at("a[data-sheet][href]")) {
    event.preventDefault();
    openPanel(at("a").href);
  } else if (plain && at("dialog a[href]:not([target])")) {
    event.preventDefault();
    location.replace(at("a").href);
  } else if (plain && at("a[data-copy]") && navigator.clipboard) {
    event.preventDefault();
    copy(at("a")).catch(() => location.assign(at("a").href));
  } else if (at("[data-fill]")) {
    document.getElementById(at("button").dataset.fill).value = at("button").value;
    showBudget();
  } else if (at("[data-open]")) {
    location.assign(`${at("svg").dataset.products}${at("[data-open]").dataset.open}/`);
  } else if (at("#trouble button")) {
    trouble.hidden = true;
    if (at("[data-retry]")) retry();
  } else if (event.target === dialog) {
    dialog.close();
  }
}

function onSubmit(event) {
  const { target: form, submitter } = event;
  if (submitter?.value === "search") {
    event.preventDefault();
    search();
  } else if (form.matches("[data-sheet]")) {
    event.preventDefault();
    openPanel(`${form.action}?${new URLSearchParams(new FormData(form))}`);
  } else if (form.matches("[data-live]")) {
    event.preventDefault();
    filter(form, submitter);
  } else if (submitter?.name === "do" && one("[data-step]")) {
    event.preventDefault();
    act(form, submitter);
  }
}

function onInput({ target }) {
  if (target.id === "budget") showBudget();
  if (target.id !== "q") return;
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE_MS);
}

function onChange({ target }) {
  if (target.matches("[data-live] :is(select, [type=checkbox])")) filter(target.form, target);
}

function onKeydown(event) {
  if (event.key !== "Enter" || event.target.id !== "q") return;
  event.preventDefault();
  search();
}

function showBudget() {
  for (const each of all("[data-fill]")) each.ariaPressed = each.value === one("#budget").value;
}

if (stage) {
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  document.addEventListener("input", onInput);
  document.addEventListener("change", onChange);
  document.addEventListener("keydown", onKeydown);
  document.addEventListener("htmx:afterSwap", () => pending?.done?.());
  document.addEventListener("htmx:afterRequest", finish);
  document.addEventListener("htmx:beforeHistoryUpdate", onHistoryUpdate);
  dialog.addEventListener("close", onPanelClosed);
  addEventListener("popstate", onBack, true);
  // A page from the browser's memory may lack what was saved since, and Back or Forward may have
  // moved on to another step before htmx was listening.
  addEventListener("pageshow", ({ persisted }) => {
    const step = one("[data-step]")?.dataset.step;
    if (step && (persisted || location.pathname.match(/\/visit\/[^/]+\/(\d+)/)?.[1] !== step)) location.reload();
  });
  watchProducts();
}
