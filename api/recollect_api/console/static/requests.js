// Sending a form, and wording what went wrong.
import { keepDraft } from "./drafts.js";

export const NO_ANSWER = "The server did not answer. Check that it is running, and try again.";

// Resolves to the page that came back and its address. `fetch` cannot report an upload's progress.
export function send(form, fields, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "text/html, application/problem+json");
    if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error(NO_ANSWER));
    request.onload = () => {
      if (request.status < 400) {
        const page = new DOMParser().parseFromString(request.responseText, "text/html");
        return resolve({ page, url: request.responseURL });
      }
      reject(refusal(request.status, request.responseText));
    };
    request.send(form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields));
  });
}

// Returns the error for a status, and sends whoever is signed out to sign in.
export function refusal(status, body) {
  const { signIn } = document.body.dataset;
  if (status === 401 || body.includes('"stale_form"')) keepDraft();
  if (status === 401 && location.pathname !== signIn) {
    const next = location.pathname + location.search;
    location.assign(`${signIn}?${new URLSearchParams({ next, done: "ended" })}`);
  }
  try {
    return new Error(sentence(JSON.parse(body).detail));
  } catch {
    return new Error(`The server answered with status ${status}. Try again.`);
  }
}

export function sentence(detail) {
  return `${detail[0].toUpperCase()}${detail.slice(1)}.`;
}

export function problem(message) {
  const properties = { className: "problem", role: "alert", textContent: message };
  return Object.assign(document.createElement("p"), properties);
}
