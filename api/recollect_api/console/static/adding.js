// Uploading files one by one, then following the indexing until they can be recalled.
import { problem, send } from "./requests.js";

let following = 0;

function report(words, fraction) {
  const panel = document.querySelector("#progress");
  const bar = panel.querySelector("progress");
  if (panel.hidden) {
    panel.hidden = false;
    panel.scrollIntoView({ block: "nearest" });
  }
  panel.querySelector("[role=status]").textContent = words;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
}

function list(...rows) {
  document.querySelector("#result").prepend(...rows);
}

// Resolves to the state of what was sent.
async function store(form, fields, onProgress) {
  const { page } = await send(form, fields, onProgress);
  const row = page.querySelector("#result > li");
  list(row);
  row.querySelector("[data-by-hand]")?.remove();
  for (const choice of row.querySelectorAll("[data-known]")) {
    choice.hidden = false;
    choice.onclick = () => {
      row.remove();
      add(form, withField(fields, "known", choice.dataset.known));
    };
  }
  return row.dataset.state;
}

function withField(fields, name, value) {
  const copy = new FormData();
  for (const entry of fields) copy.append(...entry);
  copy.set(name, value);
  return copy;
}

async function upload(form, fields) {
  const files = fields.getAll("files");
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  let sent = 0;
  const states = [];
  for (const [index, file] of files.entries()) {
    const show = (part) =>
      report(
        `${part < 1 ? "Uploading" : "Reading"} ${file.name} (${index + 1} of ${files.length})`,
        (sent + part * file.size) / total,
      );
    show(0);
    let own = withField(fields, "files", file);
    // Two files of one upload are no versions of each other.
    const isSecond = files.findIndex(({ name }) => name === file.name) < index;
    if (isSecond && own.get("known") === "version") own = withField(own, "known", "ask");
    try {
      // The server would hang up mid-way, and the browser would hide its reason.
      if (file.size > form.dataset.largest) throw new Error("It is too large. Split it, and try again.");
      states.push(await store(form, own, show));
    } catch (error) {
      const row = document.createElement("li");
      row.append(file.name, problem(error.message));
      list(row);
      states.push("failed");
    }
    sent += file.size;
  }
  return states;
}

function summary(states) {
  const wording = {
    stored: "ready to recall",
    partly: "added in part",
    archived: "archived",
    asks: "waiting for your choice",
    failed: "not added",
  };
  if (states.every((state) => state === "stored")) return "Ready to recall.";
  const count = (wanted) => states.filter((state) => state === wanted).length;
  const parts = Object.entries(wording).filter(([state]) => count(state));
  return `${parts.map(([state, words]) => `${count(state)} ${words}`).join(", ")}.`;
}

async function followIndexing(done) {
  const mine = ++following;
  const { url } = document.querySelector("#progress").dataset;
  report("Indexing…");
  for (let most = 1; ; ) {
    const response = await fetch(url, { headers: { Accept: "application/json" } });
    if (!response.ok) throw new Error(response.statusText);
    const { pending, failed, stalled, unavailable } = await response.json();
    if (mine !== following) return;
    most = Math.max(most, pending);
    if (pending > stalled) report(`Indexing: ${pending} to go`, 1 - pending / most);
    else if (stalled) return report(`Stored, but waiting: ${Object.values(unavailable).join("; ")}.`, 1 - pending / most);
    else return report(failed ? `Stored, but this Brain has failed jobs (${failed}).` : done, 1);
  }
}

export async function add(form, fields) {
  following++;
  document.querySelector("#progress").hidden = true;
  const states = fields.has("files") ? await upload(form, fields) : [await store(form, fields)];
  form.querySelector("[type=file], textarea").value = "";
  // The next note is about something else.
  form.querySelector("[name=replaces]")?.closest("label").remove();
  if (!states.some((state) => state === "stored" || state === "partly")) report(summary(states), 0);
  else followIndexing(summary(states)).catch(() => report("Stored. The indexing could not be followed.", 0));
}
