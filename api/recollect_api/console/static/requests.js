// Sending a form, and wording what went wrong.

const NO_ANSWER = "The server did not answer. Check that it is running, and try again.";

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
      const { signIn } = document.body.dataset;
      if (request.status === 401 && location.pathname !== signIn) {
        location.assign(`${signIn}?${new URLSearchParams({ next: location.pathname, done: "ended" })}`);
      }
      reject(new Error(cause(request)));
    };
    request.send(form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields));
  });
}

function cause(request) {
  try {
    const { detail } = JSON.parse(request.responseText);
    return `${detail[0].toUpperCase()}${detail.slice(1)}.`;
  } catch {
    return `The server answered with status ${request.status}. Try again.`;
  }
}

export function problem(message) {
  const properties = { className: "problem", role: "alert", textContent: message };
  return Object.assign(document.createElement("p"), properties);
}
