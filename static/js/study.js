// A participant's forms work without this. With it they are saved as they are filled in, follow-up
// questions come and go, sliders appear, the Switch button names the selected product, and the last
// page returns to the recruiting site.

const SAVE_AFTER_MS = 300;

const form = document.querySelector("[data-remember]");
let timer = null;

function save() {
  if (timer === null) return;
  cancelSaving();
  const body = new URLSearchParams(new FormData(form));
  body.set("do", "save");
  fetch(form.action, { method: "POST", body, keepalive: true }).catch(() => {});
}

function cancelSaving() {
  clearTimeout(timer);
  timer = null;
}

function update() {
  for (const question of form.querySelectorAll("[data-follows]")) {
    const leads = ([name, value]) =>
      [...form.querySelectorAll(`[name="${name}"]:checked`)].some((each) => each.value === value && !each.closest("[hidden]"));
    question.hidden = !JSON.parse(question.dataset.follows).some(leads);
  }
  for (const slider of form.querySelectorAll("[data-for]")) {
    const { value } = form.elements[slider.dataset.for];
    slider.parentElement.hidden = false;
    slider.classList.toggle("untouched", value === "");
    if (value !== "") slider.value = value;
  }
  const selected = form.querySelector("[name=product]:checked");
  if (selected) form.querySelector("[data-selected]").textContent = selected.parentElement.textContent;
}

function changed({ target }) {
  if (target.dataset.for) form.elements[target.dataset.for].value = target.value;
  update();
  cancelSaving();
  timer = setTimeout(save, SAVE_AFTER_MS);
}

function countDown(notice, seconds) {
  notice.hidden = seconds === 0;
  notice.querySelector("span").textContent = seconds;
  if (seconds === 0) location.assign(notice.dataset.address);
  else setTimeout(countDown, 1000, notice, seconds - 1);
}

const leaving = document.querySelector("[data-wait]");
if (leaving) countDown(leaving, Number(leaving.dataset.wait));

if (form) {
  form.addEventListener("input", changed);
  // A press on a slider's resting place moves nothing, but is an answer.
  form.addEventListener("click", (event) => event.target.dataset.for && changed(event));
  form.addEventListener("submit", cancelSaving);
  document.addEventListener("visibilitychange", save);
  addEventListener("pagehide", save);
  addEventListener("pageshow", update);
  update();
}
