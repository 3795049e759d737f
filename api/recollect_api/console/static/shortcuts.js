// `/` searches, `j` and `k` step through a list, and `g` then a section's first letter goes there.

let going = false;

function step(by) {
  const stops = [...document.querySelectorAll("[data-step]")];
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  stops[Math.max(at + by, 0)]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape" && !event.isComposing) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const sections = [...document.querySelectorAll("[data-key]")];
  const section = going && sections.find((link) => link.dataset.key === key);
  going = !going && key === "g";
  if (section) section.click();
  else if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (key === "/") {
    event.preventDefault();
    const box = document.querySelector("[type=search]");
    if (box) box.select();
    else sections[0]?.click();
  }
});
