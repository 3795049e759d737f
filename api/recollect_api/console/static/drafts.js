// Keeping an unsent note in its tab while its writer signs in again.

const NAME = "draft";
const place = () => `${document.querySelector(".who b")?.textContent} ${location.pathname}`;
const noteForm = () => document.querySelector("textarea")?.form;

export function keepDraft() {
  const form = noteForm();
  if (!form?.elements.text.value) return;
  const fields = [...new FormData(form)].filter(([name]) => name !== "form_token");
  sessionStorage.setItem(NAME, JSON.stringify({ place: place(), fields }));
}

export function restoreDraft() {
  if (!document.querySelector(".who")) return;
  const draft = JSON.parse(sessionStorage.getItem(NAME));
  sessionStorage.removeItem(NAME);
  // Another member's note is not this one's to see.
  if (draft?.place !== place()) return;
  for (const [name, value] of draft.fields) {
    const input = noteForm()?.elements[name];
    if (input) input.value = value;
  }
}
