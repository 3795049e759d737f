// Every page works without this, but for signing in by a link. It adds errors shown in place,
// searches that survive the Back button, upload progress and keyboard shortcuts.
import { add } from "./adding.js";
import { ask } from "./asking.js";
import { restoreDraft } from "./drafts.js";
import { problem, send } from "./requests.js";
import "./shortcuts.js";

const one = (selector) => document.querySelector(selector);
let search = null;

// Resolves to true if the browser is leaving the page.
async function submit(form, fields) {
  if ("adds" in form.dataset) return add(form, fields);
  if ("asks" in form.dataset) return ask(form, fields);
  const { page, url } = await send(form, fields);
  if (url !== form.action) {
    location.assign(url);
    return true;
  }
  if ("search" in form.dataset) {
    const turnsPage = one("#result").contains(document.activeElement);
    one("#result").replaceWith(page.querySelector("#result"));
    one("#announcer").textContent = one("[data-announce]")?.textContent ?? "Nothing was found";
    if (turnsPage) showFromTop();
  } else {
    one("main").replaceWith(page.querySelector("main"));
    one(".side nav").replaceWith(page.querySelector(".side nav"));
    document.title = page.title;
    showFromTop();
  }
  return false;
}

function showFromTop() {
  one("main").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function run(form, fields) {
  form.ariaBusy = "true";
  form.querySelector(".problem")?.remove();
  let leaving = false;
  try {
    leaving = await submit(form, fields);
  } catch (error) {
    form.append(problem(error.message));
    // What is shown would be taken for the answer to this search.
    if ("search" in form.dataset) one("#result").replaceChildren();
  }
  if (!leaving) form.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const fields = new FormData(form, event.submitter);
  // Kept with the tab's history and out of the address, which a proxy would log.
  if ("search" in form.dataset) {
    search = [...fields];
    history.replaceState({ search }, "", location.pathname);
  }
  run(form, fields);
});

// A link within the page makes another entry in the history, which needs the search too.
function keepPlace() {
  if (search) history.replaceState({ search, scrollY }, "");
}

async function repeatSearch() {
  const form = one("form[data-search]");
  const kept = history.state;
  const fields = new URLSearchParams(kept?.search ?? []);
  // Another session's search is not this member's to see.
  if (!form || fields.get("form_token") !== form.elements.form_token.value) return;
  search = kept.search;
  for (const input of form.querySelectorAll("input, select")) {
    if (input.type === "checkbox") input.checked = fields.getAll(input.name).includes(input.value);
    else input.value = fields.get(input.name) ?? "";
  }
  await run(form, fields);
  scrollTo(0, kept.scrollY ?? 0);
}

function followLink() {
  const form = one("#by-link");
  if (!form || !/^#[\w-]{32,}$/.test(location.hash)) return;
  form.elements.link.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  form.hidden = false;
  if ("direct" in form.dataset) form.requestSubmit();
}

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const source = document.getElementById(target.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    target.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(source);
    target.textContent = "Selected; now copy it";
  }
});

function lightEdges({ target }) {
  const node = target.closest("[data-node]")?.dataset.node;
  for (const edge of document.querySelectorAll("[data-ends]")) {
    edge.classList.toggle("lit", edge.dataset.ends.split(" ").includes(node));
  }
}

document.addEventListener("click", ({ target }) => target.closest("a") && keepPlace());
addEventListener("hashchange", keepPlace);
one(".picture")?.addEventListener("pointerover", lightEdges);
one(".picture")?.addEventListener("focusin", lightEdges);
addEventListener("hashchange", followLink);
// A page from the browser's memory could show what has been erased since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
followLink();
repeatSearch();
restoreDraft();
// The end of an address does not survive signing in.
if (!location.hash) one("#cited")?.scrollIntoView();
