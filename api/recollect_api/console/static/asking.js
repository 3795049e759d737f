// Showing the chat model's answer as it comes. It is only ever put on the page as text.
import { NO_ANSWER, refusal, sentence } from "./requests.js";

export async function ask(form, fields) {
  const result = document.querySelector("#result");
  const answer = Object.assign(document.createElement("p"), { className: "card answer", dir: "auto" });
  result.replaceChildren();
  for await (const { text, page, error } of events(form, fields)) {
    if (error) throw new Error(sentence(error.detail));
    if (page) {
      result.replaceWith(new DOMParser().parseFromString(page, "text/html").querySelector("#result"));
      document.querySelector("#announcer").textContent = answer.textContent;
      return false;
    }
    answer.append(text);
    result.replaceChildren(answer);
  }
  throw new Error("The answer broke off. Try again.");
}

async function* events(form, fields) {
  const lost = () => Promise.reject(new Error(NO_ANSWER));
  const request = { method: "POST", headers: { Accept: "application/x-ndjson" } };
  const response = await fetch(form.action, { ...request, body: new URLSearchParams(fields) }).catch(lost);
  if (!response.ok) throw refusal(response.status, await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read().catch(lost)).done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
