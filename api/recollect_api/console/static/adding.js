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

async function store(form, fields, onProgress) {
  const { page } = await send(form, fields, onProgress);
  const rows = [...page.querySelector("#result").children];
  list(...rows);
  return rows.some((row) => row.querySelector("a"));
}

async function upload(form, fields) {
  const files = fields.getAll("files");
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  let sent = 0;
  let stored = false;
  for (const [index, file] of files.entries()) {
    const show = (part) =>
      report(
        `${part < 1 ? "Uploading" : "Reading"} ${file.name} (${index + 1} of ${files.length})`,
        (sent + part * file.size) / total,
      );
    show(0);
    fields.set("files", file);
    try {
      // The server would hang up mid-way, and the browser would hide its reason.
      if (file.size > form.dataset.largest) throw new Error("It is too large. Split it, and try again.");
      stored = (await store(form, fields, show)) || stored;
    } catch (error) {
      const row = document.createElement("li");
      row.append(file.name, problem(error.message));
      list(row);
    }
    sent += file.size;
  }
  return stored;
}

async function followIndexing() {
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
    else return report(failed ? `Stored, but this Brain has failed jobs (${failed}).` : "Ready to recall.", 1);
  }
}

export async function add(form, fields) {
  following++;
  document.querySelector("#progress").hidden = true;
  const stored = await (fields.has("files") ? upload : store)(form, fields);
  form.querySelector("[type=file], textarea").value = "";
  // The next note is about something else.
  form.querySelector("[name=replaces]")?.closest("label").remove();
  if (stored) followIndexing().catch(() => report("Stored. The indexing could not be followed.", 0));
  else report("Nothing was added.", 0);
}
